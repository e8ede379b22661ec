"""The one way to run a game between two bots."""

from pathlib import Path
from time import gmtime, strftime

import trio
from msgspec import Struct

from touchline.errors import Absent, BotFault, UserError
from touchline.games import Outcome, new_game
from touchline.players.entrant import Entrant
from touchline.players.player import Player, require
from touchline.players.pool import Pool
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage
from touchline.store.notes import Notes
from touchline.store.record import Record
from touchline_protocol.limits import MOVES_IN_A_GAME

from .events import Emit, Moved, Started
from .seat import Seat
from .spec import GameSpec, Terms, derive_seed


class Played(Struct, frozen=True):
    record: Record
    usage: dict[str, Usage]
    notes: Notes = Notes()


async def check_bot(bot: Entrant, terms: Terms, pool: Pool) -> frozenset[str]:
    """Start a bot and try its set-up. Returns its commands, or raises UserError."""
    try:
        player = await pool.lease(bot, terms.startup)
    except BotFault as fault:
        raise UserError(f"the handshake failed: {fault}") from None
    try:
        await player.try_out(new_game(terms.game), terms.startup)
    finally:
        pool.release(player)
    return player.commands


async def play_game(spec: GameSpec, pool: Pool, emit: Emit | None = None) -> Played:
    """Referee one game. A bot's fault is a result; any other error leaves the game unplayed."""
    table = _Table(spec, pool, emit)
    try:
        await table.play()
    finally:
        usage = table.clear()
        if table.transcript and spec.terms.logs:
            with trio.CancelScope(shield=True):
                folder = Path(spec.terms.logs)
                await trio.to_thread.run_sync(table.transcript.save, folder, spec.id)
    return Played(table.record(), usage)


class _Table:
    def __init__(self, spec: GameSpec, pool: Pool, emit: Emit | None) -> None:
        self.transcript = Transcript() if spec.terms.logs else None
        self._spec = spec
        self._pool = pool
        self._emit = emit
        self._game = new_game(spec.terms.game)
        for move in spec.opening:
            self._game.play(move)
        self._times_ms = [0.0] * len(spec.opening)
        self._seats: dict[str, Seat] = {}
        self._started = strftime("%Y-%m-%dT%H:%M:%SZ", gmtime())
        self._detail = ""

    async def play(self) -> None:
        spec, game = self._spec, self._game
        try:
            # By name, so that two games which want the same two remote bots cannot deadlock.
            for bot in sorted((spec.first, spec.second), key=lambda bot: bot.name):
                await self._sit(bot)
            await self._relay(self._seats[spec.first.name], self._seats[spec.second.name])
        except BotFault as fault:
            seat = self._seats.get(fault.bot)
            if seat and seat.player.may_have_left and _has_left(seat.player, fault):
                # No set-up came first, which would have shown this in time to start it again.
                raise Absent(f"{fault.bot} left after its last game") from None
            self._detail = str(fault)
            loser = "black" if fault.bot == self._colours()[0] else "white"
            game.adjudicate(Outcome.forfeit(loser, fault.reason))
        assert game.outcome
        if self.transcript:
            self.transcript.note("referee", "!", " ".join([*game.outcome, self._detail]).strip())
        for seat in self._seats.values():
            seat.player.link.rival = None
        with trio.CancelScope(shield=True):  # The game is finished, so a stop must not lose it.
            for seat in self._seats.values():
                await seat.player.hear(game.outcome)

    def clear(self) -> dict[str, Usage]:
        """Give the bots back, and return what each has used."""
        usage = {}
        for name, seat in self._seats.items():
            if process := seat.player.link.process:
                usage[name] = process.take_usage()
                stderr = process.stderr(take=True)
                if self.transcript:
                    self.transcript.stderr[name] = stderr
            self._pool.release(seat.player)
        return usage

    def record(self) -> Record:
        spec, game = self._spec, self._game
        assert game.outcome
        black, white = self._colours()
        names = spec.first.name, spec.second.name
        return Record(
            id=spec.id,
            round=spec.round,
            pair=spec.pair,
            seed=spec.seed,
            opening=len(spec.opening),
            started=self._started,
            game=game.description,
            first=spec.first.name,
            second=spec.second.name,
            black=black,
            white=white,
            versions={
                name: self._seats[name].player.version if name in self._seats else ""
                for name in names
            },
            moves=game.history,
            times_ms=self._times_ms,
            result=game.outcome.result,
            reason=game.outcome.reason,
            winner={"black": black, "white": white, None: None}[game.outcome.winner],
            detail=self._detail,
        )

    def _colours(self) -> tuple[str, str]:
        """Who is Black and who is White. Until sides are chosen, the first bot is Black."""
        first, second = self._spec.first.name, self._spec.second.name
        return (second, first) if self._game.first == "white" else (first, second)

    async def _sit(self, bot: Entrant) -> None:
        spec = self._spec
        player = await self._pool.lease(bot, spec.terms.startup, self.transcript)
        seed = derive_seed(spec.seed, bot is spec.first)
        seat = self._seats[bot.name] = Seat(player, spec.terms, seed, self._pool)
        player.game = None
        if bot.remote:  # It was not here to be checked before the match.
            require(bot.name, player.commands, self._game)
        try:
            await seat.set_up(self._game)
        except BotFault as fault:
            if not _has_left(player, fault):
                raise
            if bot.remote:
                raise Absent(str(fault)) from None
            if not player.has_played:
                raise
            # It left after its last game, which is no fault in this one.
            if self.transcript:
                self.transcript.note("referee", "!", f"starting it again: {fault}")
            self._pool.release(self._seats.pop(bot.name).player)
            await self._sit(bot)

    async def _relay(self, first: Seat, second: Seat) -> None:
        spec, game, emit, times_ms = self._spec, self._game, self._emit, self._times_ms
        first.player.link.rival, second.player.link.rival = second.player.link, first.player.link
        if emit:
            names = spec.first.name, spec.second.name
            clocks = first.clock.allowance, second.clock.allowance
            emit(Started(spec.id, game.description, *names, game.history.copy(), clocks))
        while who := game.to_move:
            if len(times_ms) >= MOVES_IN_A_GAME:
                game.end_by_count()
                break
            seat = first if who == "first" or who == game.first else second
            times_ms.append(int(await seat.decide(game) * 1e6) / 1000)
            if emit:
                clocks = first.clock.allowance, second.clock.allowance
                emit(Moved(spec.id, game.history[-1], clocks))


def _has_left(player: Player, fault: BotFault) -> bool:
    return fault.reason == "crash" and not player.link.broke_down()

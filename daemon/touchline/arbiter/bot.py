"""A bot as a participant in a game."""

from collections.abc import Collection

import trio

from touchline.errors import Absent, BotFault
from touchline.games import Game, IllegalMove, MalformedMove, Outcome
from touchline.players.clock import Clock
from touchline.players.conversation import Stage, as_text
from touchline.players.entrant import Entrant
from touchline.players.move_info import read_move_info
from touchline.players.player import Player, require
from touchline.players.pool import Pool
from touchline.players.starvation import Starvation
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage
from touchline.store.notes import BotNotes
from touchline.store.record import MoveInfo
from touchline_protocol.messages import Reply

from .events import Decision
from .participants import Participant
from .spec import Terms

_PLAYING = Stage.PLAYING


class BotParticipant(Participant):
    """Borrows a running bot from the pool for one game, and holds it to its clock and the rules."""

    player: Player

    def __init__(
        self,
        bot: Entrant,
        terms: Terms,
        pool: Pool,
        seed: int,
        *,
        clock: Clock | None = None,
        transcript: Transcript | None = None,
        cores: Collection[int] = (),
    ) -> None:
        super().__init__(bot.name, clock or Clock(bot.time))
        self.version = bot.version
        self.usage = Usage()
        self.warning = ""
        """The first thing that it did wrong without forfeiting."""
        self.is_unstarted = False
        """Whether it failed before its handshake was complete."""
        self._bot = bot
        self._terms = terms
        self._pool = pool
        self._seed = seed
        self._transcript = transcript
        self._cores = cores
        self._is_seated = False
        self._starvation: Starvation | None = None
        self._charged = 0.0

    async def sit(self, game: Game) -> None:
        player = await self._lease(game)
        player.game = None
        try:
            if player.all_phases or not game.undecided:  # A plain bot waits for the pie.
                await player.set_up(game, self._seed, self._terms.startup)
        except BotFault as fault:
            if not self._has_left(fault):
                raise
            if self._bot.remote:
                raise Absent(str(fault), self.name) from None
            if player.stage is Stage.NEW:
                raise
            # It left after its last game, which is no fault in this one.
            self._remark(f"starting it again: {fault}")
            self._is_seated = False
            self._pool.release(player)
            await self.sit(game)

    async def decide(self, game: Game) -> Decision:
        player, clock, who, turn = self.player, self.clock, game.to_move, game.turn
        assert who
        if not player.all_phases and (default := game.default_decision()):
            return Decision(who, game.play(default), by_default=True)
        clock.begin((turn, who))
        try:
            if player.game is not game:
                await player.set_up(game, self._seed, self._terms.startup)
            calls = player.turn(game, who, clock)
            self._running_since = self._time.now()
            replies = await player.link.exchange(
                calls,
                clock.allowance,
                margin=self._terms.margin,
                optional=player.gives_move_info,
                starvation=self._starvation,
            )
            seconds = player.link.arrived - player.link.sent
            clock.charge(seconds)
        except BotFault as fault:
            if self._bot.remote and fault.reason == "crash":
                replies, seconds = await self._ask_again(game, who)
                player = self.player
            elif player.stage is Stage.AFTER_GAME and self._has_left(fault):
                # No set-up came first, which would have shown this in time to start it again.
                raise Absent(f"{self.name} left after its last game", self.name) from None
            else:
                raise
        self._running_since = None
        self._charged += seconds
        player.link.conversation.stage = _PLAYING
        info = self._read_info(replies.pop()) if player.gives_move_info else None
        move = self._play(game, as_text(replies[-1]).strip())
        if game.turn != turn:
            clock.end_turn()
        return Decision(who, move, seconds, info)

    async def decide_once(self, game: Game) -> Decision:
        """Play one move outside any game loop, as for `genmove`. Raises TouchlineError.

        A bot that was last asked about this same Game hears only the moves made since.
        """
        try:
            await self._lease(game)
            return await self.decide(game)
        finally:
            self.stop_clock()
            self.leave()

    async def hear(self, outcome: Outcome) -> None:
        if self._is_seated:
            await self.player.hear(outcome)

    def leave(self) -> None:
        if not self._is_seated:
            return
        self._is_seated = False
        if process := self.player.link.process:
            self.usage = process.take_usage()
            stderr = process.stderr(take=True)
            if self._transcript:
                self._transcript.stderr[self.name] = stderr
        self._pool.release(self.player)

    def notes(self) -> BotNotes:
        """What it used in this game and was kept from, once it has left."""
        starvation = self._starvation
        return BotNotes(
            cpu_seconds=self.usage.cpu_seconds,
            peak_mb=self.usage.peak_mb,
            charged_seconds=self._charged,
            starved_seconds=starvation.starved if starvation else 0.0,
            refunded_seconds=starvation.refunded if starvation else 0.0,
        )

    async def _lease(self, game: Game) -> Player:
        try:
            player = await self._pool.lease(self._bot, self._terms.startup, self._transcript)
        except BotFault:
            self.is_unstarted = True
            raise
        self.player, self.version, self.fault, self._is_seated = player, player.version, None, True
        if process := player.link.process:
            player.link.on_death = self._hear_death
            process.pin(self._cores)
            self._starvation = Starvation(process, self.clock)
        require(self.name, player.commands, game)
        self.options = player.given_options()
        return player

    def _hear_death(self) -> None:
        link = self.player.link
        if link.process and link.process.fate and self.player.stage is not Stage.AFTER_GAME:
            self.fault = link.fault("crash", link.process.fate)
            self.on_fault(self)

    def _has_left(self, fault: BotFault) -> bool:
        return fault.reason == "crash" and not self.player.link.broke_down()

    def _play(self, game: Game, answer: str) -> str:
        """Play its answer to `genmove`, and return that as it is written down."""
        try:
            move = game.play(answer)
        except MalformedMove as error:
            cause = f"gave no move of the game's notation: {error}"
            raise self._refuse(game, answer, "protocol", cause) from error
        except IllegalMove as error:
            raise self._refuse(game, answer, "illegal", f"made an illegal move: {error}") from error
        if not (self.player.all_phases or game.is_plain(move)):
            game.undo()
            cause = f"made an illegal move: {move} is only for a bot that lists all_phases"
            raise self._refuse(game, answer, "illegal", cause)
        return move

    def _refuse(self, game: Game, answer: str, reason: str, cause: str) -> BotFault:
        return self.player.link.fault(reason, cause, ("genmove", game.to_move or ""), f"= {answer}")

    def _read_info(self, reply: Reply) -> MoveInfo | None:
        try:
            return read_move_info(reply)
        except ValueError as error:
            if not self.warning:
                self.warning = f"a reply to move_info was dropped: {error}"
                self._remark(f"{self.name}: {self.warning}")
            return None

    def _remark(self, text: str) -> None:
        if self._transcript:
            self._transcript.note("referee", "!", text)

    # A remote bot that drops in mid-game

    async def _ask_again(self, game: Game, who: str) -> tuple[list[Reply], float]:
        """Its replies once it is back, and all the seconds that the decision was charged."""
        time, clock = self._time, self.clock
        allowance, spent = clock.allowance, 0.0
        allowed = allowance + self._terms.margin
        if self._running_since is None:
            self._running_since = time.now()
        while True:
            since, busy = self._running_since, time.busy
            try:
                player = await self._rejoin(since + allowed - spent, allowance)
                away = self._time_since(since, busy)
                await player.set_up(game, self._seed, allowed - spent - away)
                away = self._time_since(since, busy)
                clock.charge(away)
                spent += away
                calls = player.turn(game, who, clock)
                self._running_since = time.now()
                link, optional = player.link, player.gives_move_info
                replies = await link.exchange(calls, allowed - spent, optional=optional)
            except BotFault as fault:
                if fault.reason != "crash":
                    raise
            else:
                clock.charge(link.arrived - link.sent)
                return replies, spent + link.arrived - link.sent

    def _time_since(self, since: float, busy: float) -> float:
        """Logging in takes several replies from the referee, so its busy spells are left out."""
        return max(0.0, self._time.now() - since - (self._time.busy - busy))

    async def _rejoin(self, deadline: float, allowance: float) -> Player:
        old, lobby, time = self.player.link, self._pool.lobby, self._time
        assert lobby
        old.close()
        busy = time.busy
        time.watch(old.channel, deadline)  # Stalls are noticed only while someone is watched.
        try:
            while not lobby.is_present(old.name):
                if (left := deadline - time.now() + time.busy - busy) <= 0:
                    raise old.fault("time", f"dropped, and was not back in {allowance:.3g} s")
                with trio.move_on_after(left):
                    await lobby.changed.wait()
        finally:
            time.unwatch(old.channel)
        self.player = lobby.player(old.name)
        self.player.bot = self._bot
        self.player.link.conversation.log_to(self._transcript)
        return self.player

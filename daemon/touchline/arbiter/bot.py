"""A bot as a participant in a game."""

import trio

from touchline.errors import Absent, BotFault
from touchline.games import Game, Outcome
from touchline.players.clock import Clock
from touchline.players.entrant import Entrant
from touchline.players.link import as_text
from touchline.players.player import Player, require
from touchline.players.pool import Pool
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage

from .events import Decision
from .participants import Participant
from .spec import Terms


class BotParticipant(Participant):
    """Borrows a running bot from the pool for one game, and holds it to its clock."""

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
    ) -> None:
        super().__init__(bot.name, clock or Clock(bot.time))
        self.usage: Usage | None = None
        self._bot = bot
        self._terms = terms
        self._pool = pool
        self._seed = seed
        self._transcript = transcript
        self._is_seated = False

    async def sit(self, game: Game) -> None:
        player = await self._lease(game)
        player.game = None
        try:
            if player.all_phases or not game.undecided:  # A plain bot waits for the pie.
                await player.set_up(game, self._seed, self._terms.startup)
        except BotFault as fault:
            if not _has_left(player, fault):
                raise
            if self._bot.remote:
                raise Absent(str(fault)) from None
            if not player.has_played:
                raise
            # It left after its last game, which is no fault in this one.
            if self._transcript:
                self._transcript.note("referee", "!", f"starting it again: {fault}")
            self._is_seated = False
            self._pool.release(player)
            await self.sit(game)

    async def decide_once(self, game: Game) -> Decision:
        """Play one move outside any game loop, as for `genmove`. Raises TouchlineError.

        A bot that was last asked about this same Game hears only the moves made since.
        """
        try:
            await self._lease(game)
            return await self._decide(game)
        finally:
            self.stop_clock()
            self.leave()

    async def decide(self, game: Game) -> Decision:
        try:
            return await self._decide(game)
        except BotFault as fault:
            if self.player.may_have_left and _has_left(self.player, fault):
                # No set-up came first, which would have shown this in time to start it again.
                raise Absent(f"{self.name} left after its last game") from None
            raise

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

    async def _lease(self, game: Game) -> Player:
        player = await self._pool.lease(self._bot, self._terms.startup, self._transcript)
        self.player, self.version, self._is_seated = player, player.version, True
        player.link.on_death = self._hear_death
        require(self.name, player.commands, game)
        return player

    def _hear_death(self) -> None:
        link = self.player.link
        if link.process and link.process.fate and not self.player.may_have_left:
            self.fault = link.fault("crash", link.process.fate)
            self.on_fault(self)

    async def _decide(self, game: Game) -> Decision:
        player, clock, who, turn = self.player, self.clock, game.to_move, game.turn
        assert who
        if not player.all_phases and (default := game.default_decision()):
            return Decision(who, game.play(default))
        clock.begin((turn, who))
        allowance = clock.allowance
        started = None
        try:
            if player.game is not game:
                await player.set_up(game, self._seed, self._terms.startup)
            calls = player.turn(game, who, clock)
            self._running_since = started = self._time.now()
            deadline = started + allowance + self._terms.margin
            answer = as_text((await player.link.exchange(calls, deadline, allowance))[-1])
        except BotFault as fault:
            if not self._has_dropped(fault):
                raise
            self._running_since = started = self._time.now() if started is None else started
            answer = await self._resume(game, who, started, allowance)
        arrived = self.player.link.arrived
        clock.charge(arrived - self._running_since)
        self._running_since = None
        move = self.player.play(game, answer.strip())
        if game.turn != turn:
            clock.end_turn()
        return Decision(who, move, arrived - started)

    def _has_dropped(self, fault: BotFault) -> bool:
        return self._bot.remote and fault.reason == "crash"

    async def _resume(self, game: Game, who: str, started: float, allowance: float) -> str:
        """Ask a remote bot again once it is back."""
        deadline = started + allowance + self._terms.margin
        while True:
            player = await self._rejoin(deadline, allowance)
            try:
                await player.set_up(game, self._seed, deadline - self._time.now())
                self.stop_clock()
                self._running_since = self._time.now()
                calls = player.turn(game, who, self.clock)
                return as_text((await player.link.exchange(calls, deadline, allowance))[-1])
            except BotFault as fault:
                if not self._has_dropped(fault):
                    raise

    async def _rejoin(self, deadline: float, allowance: float) -> Player:
        old, lobby = self.player.link, self._pool.lobby
        assert lobby
        old.close()
        self._time.watch(old.channel, deadline)  # So that stalls are still left out.
        try:
            while not lobby.is_present(old.name):
                if (left := deadline - self._time.now()) <= 0:
                    raise old.fault("time", f"dropped, and was not back in {allowance:.3g} s")
                with trio.move_on_after(left):
                    await lobby.changed.wait()
        finally:
            self._time.unwatch(old.channel)
        self.player = lobby.player(old.name)
        self.player.bot = self._bot
        self.player.link.transcript = old.transcript
        return self.player


def _has_left(player: Player, fault: BotFault) -> bool:
    return fault.reason == "crash" and not player.link.broke_down()

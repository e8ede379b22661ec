"""A bot from the pool as a participant in a game."""

from collections.abc import Collection

import trio

from touchline.errors import Absent, BotFault
from touchline.games import Game, Outcome
from touchline.players.clock import Clock
from touchline.players.conversation import Stage
from touchline.players.entrant import Entrant
from touchline.players.player import Player, require
from touchline.players.pool import Pool
from touchline.players.starvation import Starvation
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage
from touchline.store.notes import BotNotes
from touchline_protocol.messages import Reply

from .player_participant import PlayerParticipant
from .spec import Terms


class BotParticipant(PlayerParticipant):
    """Borrows a bot from the pool for one game, and gets it back if it leaves or drops."""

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
        super().__init__(bot.name, clock or Clock(bot.time), terms, seed)
        self.version = bot.version
        self.usage = Usage()
        self.is_unstarted = False
        """Whether it failed before its handshake was complete."""
        self._bot = bot
        self._pool = pool
        self._transcript = transcript
        self._cores = cores
        self._is_seated = False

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
            if self._transcript:
                self._transcript.note("referee", "!", f"starting it again: {fault}")
            self._is_seated = False
            self._pool.release(player)
            await self.sit(game)

    async def resume(self, game: Game) -> None:
        """A bot that was last asked about this same Game will hear only the moves made since."""
        await self._lease(game)

    async def hear(self, outcome: Outcome) -> None:
        if self._is_seated:
            await super().hear(outcome)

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
            charged_seconds=self.charged,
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

    async def _recover(self, fault: BotFault, game: Game, who: str) -> tuple[list[Reply], float]:
        if self._bot.remote and fault.reason == "crash":
            return await self._ask_again(game, who)
        if self.player.stage is Stage.AFTER_GAME and self._has_left(fault):
            # No set-up came first, which would have shown this in time to start it again.
            raise Absent(f"{self.name} left after its last game", self.name) from None
        raise fault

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

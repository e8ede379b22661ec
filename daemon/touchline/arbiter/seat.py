"""One side of a game: a leased bot and its clock."""

import trio

from touchline.errors import BotFault
from touchline.games import Game
from touchline.players.clock import Clock
from touchline.players.link import as_text
from touchline.players.player import Player
from touchline.players.pool import Pool
from touchline.players.timekeeper import timekeeper

from .spec import Terms


class Seat:
    def __init__(self, player: Player, terms: Terms, seed: int, pool: Pool) -> None:
        self.player = player
        self.clock = Clock(player.bot.time)
        self._terms = terms
        self._seed = seed
        self._pool = pool
        self._time = timekeeper()

    async def set_up(self, game: Game) -> None:
        """Set the bot up now, unless it is a plain bot and has to wait for the pie."""
        if self.player.all_phases or not game.undecided:
            await self.player.set_up(game, self._seed, self._terms.startup)

    async def decide(self, game: Game) -> float:
        """Get the next move and play it; return the seconds it took. Raises BotFault."""
        player, clock, who, turn = self.player, self.clock, game.to_move, game.turn
        assert who
        if not player.all_phases and (decision := game.default_decision()):
            game.play(decision)
            return 0.0
        clock.begin((turn, who))
        allowance = clock.allowance
        started = None
        try:
            if player.game is not game:
                await player.set_up(game, self._seed, self._terms.startup)
            calls = player.turn(game, who, clock)
            started = self._time.now()
            deadline = started + allowance + self._terms.margin
            answer = as_text((await player.link.exchange(calls, deadline, allowance))[-1])
            charged = started
        except BotFault as fault:
            if not self._has_dropped(fault):
                raise
            started = self._time.now() if started is None else started
            answer, charged = await self._resume(game, who, started, allowance)
        arrived = self.player.link.arrived
        clock.charge(arrived - charged)
        self.player.play(game, answer.strip())
        if game.turn != turn:
            clock.end_turn()
        return arrived - started

    def _has_dropped(self, fault: BotFault) -> bool:
        bot = self.player.bot
        return bot.remote and fault.bot == bot.name and fault.reason == "crash"

    async def _resume(
        self, game: Game, who: str, started: float, allowance: float
    ) -> tuple[str, float]:
        """Ask a remote bot again once it is back: its answer, and when its clock was last read."""
        deadline, charged = started + allowance + self._terms.margin, started
        while True:
            player = await self._rejoin(deadline, allowance)
            try:
                await player.set_up(game, self._seed, deadline - self._time.now())
                now = self._time.now()
                self.clock.charge(now - charged)
                charged = now
                calls = player.turn(game, who, self.clock)
                return as_text((await player.link.exchange(calls, deadline, allowance))[-1]), now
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
        bot, self.player = self.player.bot, lobby.player(old.name)
        self.player.bot = bot
        self.player.link.rival, self.player.link.transcript = old.rival, old.transcript
        return self.player

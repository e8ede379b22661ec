"""Where games are played: here, in worker processes, or on a cluster."""

from typing import Protocol

from touchline.arbiter.events import Emit
from touchline.arbiter.play import Played, check_bot, play_game
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import BotFault, UserError
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool


class Executor(Protocol):
    async def check(self, bot: Entrant, terms: Terms) -> frozenset[str]:
        """As `check_bot`."""

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        """As `play_game`."""


class LocalExecutor:
    """In this process."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def check(self, bot: Entrant, terms: Terms) -> frozenset[str]:
        return await check_bot(bot, terms, self._pool)

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        return await play_game(spec, self._pool, emit)

    async def check_second_connection(self, bot: Entrant, terms: Terms) -> None:
        """Raise UserError unless a `tcp://` bot answers beside the connection of its check."""
        try:
            player = await self._pool.start(bot, terms.startup)
        except BotFault as fault:
            advice = "each game needs its own, so play one game at a time"
            raise UserError(f"a second connection failed ({fault}); {advice}") from None
        player.link.close()


def idle_bots(games_at_once: int) -> int:
    """How many bots a process keeps running between games."""
    return 8 + 2 * games_at_once

"""Games in this process. The other executors come down to this one, in another process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol

from msgspec.structs import replace

from touchline.arbiter.events import Emit
from touchline.arbiter.play import Checked, Played, check_bot, play_game
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import BotFault, UserError
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool
from touchline.processes.cores import claim_cores

from ..game_bugs import naming_game_bugs


class Executor(Protocol):
    """A place where bots are started and games are played."""

    async def check(self, bot: Entrant, terms: Terms) -> Checked:
        """As `check_bot`."""

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        """As `play_game`."""


class LocalExecutor:
    """Starts bots and plays games in this process, from one pool."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def check(self, bot: Entrant, terms: Terms) -> Checked:
        with naming_game_bugs():
            return await check_bot(bot, terms, self._pool)

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        with naming_game_bugs():
            return await play_game(spec, self._pool, emit)

    async def check_second_connection(self, bot: Entrant, terms: Terms) -> None:
        """Raise UserError unless a `tcp://` bot answers beside the connection of its check."""
        try:
            player = await self._pool.start(bot, terms.startup)
        except BotFault as fault:
            advice = "each game needs its own, so play one game at a time"
            raise UserError(f"a second connection failed ({fault}); {advice}") from None
        player.link.close()


@asynccontextmanager
async def pinned(spec: GameSpec, run: str, games_at_once: int) -> AsyncIterator[GameSpec]:
    """The game, with a share of this machine's cores that no other game of the run has."""
    async with claim_cores(run, games_at_once) as cores:
        yield replace(spec, cores=cores)


def idle_bots(games_at_once: int) -> int:
    """How many bots a process keeps running between games."""
    return 8 + 2 * games_at_once

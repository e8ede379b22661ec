"""One client's tables, seats and matches, which end when it leaves."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager
from secrets import randbits
from types import CoroutineType
from typing import TYPE_CHECKING, Any

import trio

from touchline.arbiter.seat import Seat
from touchline.errors import TouchlineError
from touchline.games import (
    BadOption,
    CannotUndo,
    Game,
    GameError,
    IllegalMove,
    UnknownGame,
)
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool, open_pool
from touchline.store.record import STDERR_MARK
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure, Phrase

from .daemon import Daemon
from .limits import Quota
from .table import Table

if TYPE_CHECKING:
    from .match import Match

_PHRASES: dict[type[GameError], Phrase] = {
    IllegalMove: "illegal move",
    BadOption: "unacceptable option",
    UnknownGame: "not found",
    CannotUndo: "cannot undo",
}


class Session:
    def __init__(
        self,
        daemon: Daemon,
        commands: CommandTable["Session"],
        nursery: trio.Nursery,
        pool: Pool,
        *,
        trusted: bool,
    ) -> None:
        self.daemon = daemon
        self.commands = commands
        self.nursery = nursery
        self.pool = pool
        self.trusted = trusted
        """Whether the client is whoever started the daemon, and not someone over the network."""
        self.tables = {"main": Table(daemon.moves)}
        self.table = self.tables["main"]
        """The table that commands act on."""
        self.matches: list[Match] = []
        self.processes = Quota("bot processes") if trusted else daemon.processes
        self.finished = False
        self.login: tuple[Entrant, Callable[[], bool]] | None = None
        """Once a bot has logged in: the bot, and whether its token still holds."""
        self._kept_bots: set[str] = set()

    @property
    def game(self) -> Game:
        return self.tables["main"].game

    def new_game_id(self) -> int:
        return next(self.daemon.game_ids)

    def begin(self, command: str, args: Sequence[str]) -> Any:
        """Run a command. One that has to wait returns a coroutine, to be passed to `finish`."""
        try:
            return self.commands.run(self, command, args)
        except GameError as error:
            raise self.failure(error) from None

    async def finish(self, waiting: Awaitable[Any]) -> Any:
        try:
            return await waiting
        except (GameError, TouchlineError) as error:
            raise self.failure(error) from None

    async def execute(self, command: str, *args: str) -> Any:
        """Run a command to its end. Raises Failure."""
        result = self.begin(command, args)
        return await self.finish(result) if isinstance(result, CoroutineType) else result

    @asynccontextmanager
    async def lease(self, bot: Entrant) -> AsyncIterator[Seat]:
        """Seat a bot for one decision. Its process counts against the limit while it is kept."""
        if not bot.remote and bot.name not in self._kept_bots:
            self.processes.take()
            self._kept_bots.add(bot.name)
        try:
            player = await self.pool.lease(bot, self.daemon.terms.startup)
            seat = Seat(player, self.daemon.terms, randbits(31), self.pool)
            try:
                yield seat
            finally:
                self.pool.release(seat.player)
        finally:
            if bot.name in self._kept_bots and not self.pool.keeps(bot):
                self._kept_bots.remove(bot.name)
                self.processes.give()

    def failure(self, error: GameError | TouchlineError) -> Failure:
        if isinstance(error, GameError):
            return Failure(_PHRASES.get(type(error), "syntax error"), str(error))
        cause = str(error)
        return Failure("bot failed", cause if self.trusted else cause.partition(STDERR_MARK)[0])

    def _leave(self) -> None:
        for table in self.tables.values():
            table.clear()
        self.daemon.tables.give(len(self.tables) - 1 + len(self.matches))
        self.daemon.moves.give(sum(match.moves for match in self.matches))
        self.processes.give(len(self._kept_bots))


@asynccontextmanager
async def open_session(
    daemon: Daemon, commands: CommandTable[Session], *, trusted: bool = False
) -> AsyncIterator[Session]:
    """Raises Failure if the daemon has no room for another client."""
    with ExitStack() as held:
        for quota in (daemon.connections, daemon.tables):
            quota.take()
            held.callback(quota.give)
        async with open_pool(daemon.lobby) as pool, background() as nursery:
            session = Session(daemon, commands, nursery, pool, trusted=trusted)
            held.callback(session._leave)
            yield session

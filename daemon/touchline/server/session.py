"""One client's tables, seats and matches, which end when it leaves.

What runs bots is imported where it is first needed, so that `serve` starts sooner.
"""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from secrets import randbits
from types import CoroutineType
from typing import TYPE_CHECKING, Any

import trio
from msgspec.structs import replace

from touchline.arbiter.events import Decision
from touchline.errors import TouchlineError
from touchline.games import (
    BadOption,
    CannotUndo,
    Game,
    GameError,
    IllegalMove,
    UnknownGame,
)
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.clock import Clock
from touchline.players.entrant import Entrant
from touchline.store.record import STDERR_MARK, Record
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Event, Failure, Phrase

from .daemon import Daemon
from .handle import Handle
from .limits import Quota
from .sharing import Role
from .table import Table

if TYPE_CHECKING:
    from touchline.players.pool import Pool

    from .match import Match

_MOST_NAMES = 16
_KEPT_BOTS = 16  # Processes that wait for this client's next `genmove`.
_PHRASES: dict[type[GameError], Phrase] = {
    IllegalMove: "illegal move",
    BadOption: "unacceptable option",
    UnknownGame: "not found",
    CannotUndo: "cannot undo",
}


class Session:
    """One client's side of the daemon, which commands act on, whatever carries them.

    A connection has one, and so does each game on the page.
    """

    def __init__(
        self,
        daemon: Daemon,
        commands: CommandTable["Session"],
        nursery: trio.Nursery,
        *,
        trusted: bool,
    ) -> None:
        self.daemon = daemon
        self.commands = commands
        self.nursery = nursery
        self.trusted = trusted
        """Whether the client is whoever started the daemon, and not someone over the network."""
        self.handles: dict[str, Handle] = {}
        self.handle = self.open_table("main")
        """The table that commands act on: `main`, unless `at` names another."""
        self.matches: list[Match] = []
        self.watched: set[Handle | Match] = set()
        self.on_event: Callable[[Event], None] | None = None
        """Gets the events of whatever is watched. It must not block."""
        self.processes = Quota("bot processes") if trusted else daemon.processes
        self.will_succeed = False
        """Whether the command that is being waited for can no longer fail."""
        self.finished = False
        self.login: tuple[Entrant, Callable[[], bool]] | None = None
        """Once a bot has logged in: the bot, and whether it is still welcome."""
        self._pool: Pool | None = None
        self._kept_bots: set[str] = set()
        self._joined: Counter[Table] = Counter()

    @property
    def table(self) -> Table:
        return self.handle.table

    def open_table(self, name: str) -> Handle:
        table = Table(self.daemon.tables, self.daemon.moves)
        handle = self.handles[name] = Handle(self.daemon, name, table, "owner")
        return handle

    def join_table(self, name: str, table: Table, role: Role) -> None:
        if self._joined[table] >= _MOST_NAMES:  # Each name may be sent every event.
            raise Failure("too large", f"a connection can join one table {_MOST_NAMES} times")
        self.handles[name] = Handle(self.daemon, name, table, role)
        self._joined[table] += 1

    def close_table(self, handle: Handle) -> None:
        if handle.role != "owner":
            self._joined[handle.table] -= 1
            if not self._joined[handle.table]:
                del self._joined[handle.table]
        del self.handles[handle.name]
        self.watched.discard(handle)
        handle.close()

    def tell(self, event: Event) -> None:
        if self.on_event:
            self.on_event(event)

    def watches_a_live_game(self) -> bool:
        return any(each.is_live for each in self.watched)

    def start(self, options: Mapping[str, str], times_ms: Sequence[float] = ()) -> None:
        """Make the table's game live. See `LiveGame`."""
        from .live import LiveGame

        LiveGame(self.handle.between_games(), self.daemon, self.processes, options, times_ms)

    async def start_live(self, time: str | None, times_ms: Sequence[float]) -> None:
        """As `start`, for a game that is taken up again: its moves so far took these times."""
        self.start({"time": time} if time else {}, times_ms)

    def has_plain_bot(self) -> bool:
        return bool(self.table.live and self.table.live.has_plain_bot)

    async def publish(self, record: Record) -> int:
        """Store a game for the page to show, and give its id there."""
        archive = self.daemon.archive
        id = archive.new_id()
        await archive.add(replace(record, id=id))
        archive.release([id])
        return id

    def begin(self, command: str, args: Sequence[str]) -> Any:
        """Run a command. One that has to wait returns a coroutine, to be passed to `finish`."""
        try:
            return self.commands.run(self, command, args)
        except Failure:
            raise
        except Exception as error:
            raise self.failure(error) from None

    async def finish(self, waiting: Awaitable[Any]) -> Any:
        try:
            return await waiting
        except Failure:
            raise
        except Exception as error:
            raise self.failure(error) from None
        finally:
            self.will_succeed = False

    async def execute(self, command: str, *args: str) -> Any:
        """Run a command to its end. Raises Failure."""
        result = self.begin(command, args)
        return await self.finish(result) if isinstance(result, CoroutineType) else result

    async def ask(self, bot: Entrant, game: Game, clock: Clock) -> Decision:
        """Have a bot make one move. Its process counts against the limit while it is kept."""
        from touchline.arbiter.bot import BotParticipant
        from touchline.arbiter.referee import Referee
        from touchline.players.pool import Pool

        pool = self._pool = self._pool or Pool(self.nursery, self.daemon.lobby, _KEPT_BOTS)
        self.daemon.check_available(bot)
        if not bot.remote and bot.name not in self._kept_bots:
            self.processes.take()
            self._kept_bots.add(bot.name)
        try:
            asked = BotParticipant(bot, self.daemon.terms, pool, randbits(31), clock=clock)
            return await Referee(game, asked, asked).play_one()
        finally:
            if bot.name in self._kept_bots and not pool.keeps(bot):
                self._kept_bots.remove(bot.name)
                self.processes.give()

    def failure(self, error: Exception) -> Failure:
        """What to tell the client. A bug, as in another package's game, ends no other table."""
        if isinstance(error, GameError):
            return Failure(_PHRASES.get(type(error), "syntax error"), str(error))
        if isinstance(error, TouchlineError):
            cause = str(error)
            return Failure("bot failed", cause if self.trusted else cause.partition(STDERR_MARK)[0])
        logger().error("a command failed", exc_info=error)
        return Failure(
            "internal error", f"{type(error).__name__}; the daemon's log has the details"
        )

    async def _dismiss_bots(self) -> None:
        for match in self.matches:
            match.stop()
        if self._pool:
            await self._pool.dismiss_idle()

    def _leave(self) -> None:
        self.on_event = None
        for handle in self.handles.values():
            handle.close()
        for match in self.matches:
            match.close()
        self.processes.give(len(self._kept_bots))


@asynccontextmanager
async def open_session(
    daemon: Daemon, commands: CommandTable[Session], *, trusted: bool = False
) -> AsyncIterator[Session]:
    """Raises Failure if the daemon has no room for another client."""
    with ExitStack() as held:
        daemon.connections.take()
        held.callback(daemon.connections.give)
        async with background() as nursery:
            session = Session(daemon, commands, nursery, trusted=trusted)
            held.callback(session._leave)
            try:
                yield session
            finally:
                await session._dismiss_bots()

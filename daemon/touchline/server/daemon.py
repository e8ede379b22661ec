"""What all of a daemon's connections share."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

import trio

from touchline.arbiter.events import Emit
from touchline.arbiter.spec import Terms
from touchline.games import DEFAULT_GAME, Game
from touchline.games.errors import quote, suggest
from touchline.league.roster import Roster
from touchline.nurseries import background
from touchline.players.entrant import Entrant, sample_bots
from touchline_protocol.messages import Failure

from .archive import Archive
from .limits import Limits, Quota
from .sharing import SharedTables
from .tokens import Tokens
from .views import Views

if TYPE_CHECKING:
    from touchline.league.config.builds import Builds
    from touchline.players.lobby import Lobby

_LONG_RECORDS_AT_ONCE = 2


class Daemon:
    """The roster, the remote bots, the shared tables, and the limits that all clients are under.

    A league's port needs only this object. Tables also need it to be `running`.
    """

    nursery: trio.Nursery
    """For what can outlive the client that began it: live games, and shared tables."""

    def __init__(
        self,
        limits: Limits | None = None,
        bots: Iterable[Entrant] = (),
        terms: Terms | None = None,
        tokens: Tokens | None = None,
        roster: Roster | None = None,
    ) -> None:
        self.limits = limits = limits or Limits()
        self.roster = Roster(bots) if roster is None else roster
        self.terms = terms or Terms(DEFAULT_GAME)
        self.tokens = tokens
        self.booked: dict[str, Game] = {}
        """The remote bots that are seated in live games, each with its game."""
        self.archive = Archive()
        self.emit: Emit | None = None
        """Tells the page of the games of background matches."""
        self.shared = SharedTables()
        self.views = Views()
        self.connections = Quota("connections", limits.connections)
        self.tables = Quota("tables", limits.tables)
        self.moves = Quota("stored moves", limits.moves)
        self.backlog = Quota("bytes of unsent events", limits.backlog << 20)
        self.processes = Quota("bot processes", limits.processes)
        self.matches = Quota("running matches", limits.matches)
        self.long_records = trio.Semaphore(_LONG_RECORDS_AT_ONCE)
        self._cleanup = ExitStack()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        with self._cleanup:
            async with background() as self.nursery:
                yield self

    @cached_property
    def lobby(self) -> "Lobby":
        from touchline.players.lobby import Lobby

        return Lobby(self.terms.startup)

    @cached_property
    def builds(self) -> "Builds":
        """Where the bots that are folders get built. It is removed when the daemon ends."""
        from touchline.league.config.builds import open_builds

        return self._cleanup.enter_context(open_builds())

    def bot_names(self) -> list[str]:
        return sorted({*sample_bots(), *self.roster})

    def check_available(self, bot: Entrant) -> None:
        """A table waits for a remote bot only while that is being told its last game's result."""
        if not bot.remote:
            return
        game, lobby = self.booked.get(bot.name), self.lobby
        if not ((game.outcome and lobby.is_present(bot.name)) if game else lobby.is_free(bot.name)):
            raise Failure("bot failed", f"{bot.name} is not logged in, or is in another game")

    def find_bot(self, name: str) -> Entrant:
        """A bot of the roster, or else a sample bot."""
        if name in self.roster:
            return self.roster[name]
        if name in sample_bots():
            return Entrant(name, sample=name)
        hint = suggest(name, self.bot_names())
        raise Failure("not found", f"the roster has no bot {quote(name)}; {hint}")


def check_sides(bots: Sequence[Entrant]) -> None:
    """Raise Failure unless these bots can meet."""
    if len(bots) == 2 and bots[0].remote and bots[0].name == bots[1].name:
        raise Failure("not allowed", "a remote bot plays one side at a time")

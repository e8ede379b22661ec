"""Which bots belong to a league or a daemon."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping

import trio
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.players.entrant import NAME, NAME_RULE, Entrant

MAX_BOTS = 1000


class NameTaken(UserError):
    pass


class RosterFull(UserError):
    pass


class Roster(Mapping[str, Entrant]):
    """The bots by name, in the order that they were listed. It can change at any time.

    The runner, its format and the server all read this one object, and keep no copy of it.
    """

    def __init__(self, bots: Iterable[Entrant] = ()) -> None:
        self.changed = trio.Event()
        """Set, and replaced, by every change."""
        self.joined: set[str] = set()
        """Who came by invitation, and so stays without an entry in the league file."""
        self.former: set[str] = set()
        """Names that stored games or broken entries hold, which no newcomer may take."""
        self.max_bots = MAX_BOTS
        self.newcomer = Entrant("", remote=True)
        """The terms on which a bot joins."""
        self.keep: Callable[[Entrant], Awaitable[None]] | None = None
        """Stores a bot that joins, before it is told that it has."""
        self._bots = {bot.name: bot for bot in bots}
        self._joining = trio.Lock()

    def __getitem__(self, name: str) -> Entrant:
        return self._bots[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._bots)

    def __len__(self) -> int:
        return len(self._bots)

    def put(self, bot: Entrant) -> None:
        """Add a bot, or replace the one of its name."""
        self._bots[bot.name] = bot
        self._announce()

    def become(self, listed: Iterable[Entrant]) -> None:
        """Hold just these bots, and after them those that joined."""
        bots = {bot.name: bot for bot in listed}
        for name in sorted(self.joined):
            bots.setdefault(name, replace(self.newcomer, name=name))
        self.former |= self._bots.keys()
        self._bots = bots
        self._announce()

    async def join(self, name: str) -> None:
        """Let a remote bot in for good. Raises ValueError, NameTaken or RosterFull."""
        if not NAME.fullmatch(name):
            raise ValueError(f"a bot's name is {NAME_RULE}")
        async with self._joining:
            if name.lower() in map(str.lower, (*self._bots, *self.former)):
                raise NameTaken(f"the name {name} is taken")
            if len(self._bots) >= self.max_bots:
                raise RosterFull(f"this league is full, at {self.max_bots:,} bots")
            bot = replace(self.newcomer, name=name)
            with trio.CancelScope(shield=True):  # A bot that is stored must also be here.
                if self.keep:
                    await self.keep(bot)
                self.joined.add(name)
                self.put(bot)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()

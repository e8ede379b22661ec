"""What all connections share: the roster, the limits, and the remote bots."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import Protocol

from touchline.arbiter.events import Event
from touchline.arbiter.spec import Terms
from touchline.games import DEFAULT_GAME
from touchline.games.errors import quote, suggest
from touchline.players.entrant import Entrant, sample_bots
from touchline.players.lobby import Lobby
from touchline.store.record import Record
from touchline_protocol.messages import Failure

from .limits import Limits, Quota
from .tokens import Tokens


class Onlooker(Protocol):
    """Follows the daemon's background matches; the web page is one."""

    def emit(self, event: Event) -> None: ...

    async def archive(self, record: Record) -> None: ...


class Daemon:
    def __init__(
        self,
        limits: Limits | None = None,
        bots: Iterable[Entrant] = (),
        terms: Terms | None = None,
        tokens: Tokens | None = None,
    ) -> None:
        self.limits = limits = limits or Limits()
        self.terms = terms or Terms(DEFAULT_GAME)
        self.tokens = tokens
        self.lobby = Lobby(self.terms.startup)
        self.onlooker: Onlooker | None = None
        self.connections = Quota("connections", limits.connections)
        self.tables = Quota("tables", limits.tables)
        self.moves = Quota("stored moves", limits.moves)
        self.processes = Quota("bot processes", limits.processes)
        self.matches = Quota("running matches", limits.matches)
        self.game_ids = count(1)
        self._bots = {bot.name: bot for bot in bots}

    @cached_property
    def roster(self) -> dict[str, Entrant]:
        """Finding the sample bots takes a moment, so it waits until one is wanted."""
        return {name: Entrant(name, sample=name) for name in sample_bots()} | self._bots

    def find_bot(self, name: str) -> Entrant:
        if name not in self.roster:
            hint = suggest(name, list(self.roster))
            raise Failure("not found", f"the roster has no bot {quote(name)}; {hint}")
        return self.roster[name]

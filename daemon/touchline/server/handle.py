"""A table as one connection has it open."""

from collections.abc import Callable
from typing import Literal

from touchline_protocol.messages import Event, Failure

from .daemon import Daemon
from .sharing import Role
from .table import Table


class Handle:
    """A connection's name for a table, what it may do there, and whether it watches.

    The owner may do anything. A key lets its holder read, watch, and at most play one seat.
    """

    __slots__ = ("_daemon", "_tell", "name", "role", "table")

    def __init__(
        self, daemon: Daemon, name: str, table: Table, role: Role | Literal["owner"]
    ) -> None:
        if role != "owner":
            daemon.tables.take()
            daemon.shared.keep(table)
        table.holders += 1
        self.name = name
        self.table = table
        self.role = role
        self._daemon = daemon
        self._tell: Callable[[Event], None] | None = None

    @property
    def is_live(self) -> bool:
        return self.table.is_live

    def as_owner(self) -> Table:
        if self.role != "owner":
            raise Failure("not allowed", "only the table's owner can do that")
        return self.table

    def between_games(self) -> Table:
        """The table, for a change that only its owner can make, and not in a live game."""
        if self.as_owner().is_live:
            raise Failure("not allowed", "the game is live; adjudicate ends it")
        return self.table

    def check_seat(self, who: str) -> None:
        """Raise Failure unless this connection may move for that player."""
        if self.role == "watch":
            raise Failure("not allowed", "this key is only for watching")
        if self.role != "owner" and who != (own := self.table.player_at(self.role)):
            raise Failure("not allowed", f"this key plays for {own}")

    def watch(self, tell: Callable[[Event], None] | None) -> None:
        """Have the table's events told, under this name for it; None stops that."""
        self._tell = tell
        if tell:
            self.table.watchers[self._relay] = None
        else:
            self.table.watchers.pop(self._relay, None)

    def close(self) -> None:
        daemon, table = self._daemon, self.table
        self.watch(None)
        if self.role != "owner":
            daemon.tables.give()
        table.holders -= 1
        if table not in daemon.shared:
            table.close()
        elif not table.holders:
            daemon.shared.close_later(table, daemon.limits.idle, daemon.nursery)

    def _relay(self, event: Event) -> None:
        if self._tell:
            self._tell({"event": event["event"], "table": self.name, **event})

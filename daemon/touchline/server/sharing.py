"""Tables that other connections can open, given a secret key."""

import secrets
from typing import Literal, get_args

import trio

from .table import Table
from .tokens import digest

Role = Literal["first", "second", "watch"]


class SharedTables:
    """Finds a table by one of its keys, and keeps it for a while after its last client leaves."""

    def __init__(self) -> None:
        # By digest, so that the time which a look-up takes says nothing about any key.
        self._by_key: dict[str, tuple[Table, Role]] = {}
        self._keys: dict[Table, dict[Role, str]] = {}
        self._deserted: dict[Table, trio.CancelScope] = {}

    def __contains__(self, table: Table) -> bool:
        return table in self._keys

    def share(self, table: Table) -> dict[Role, str]:
        """The table's keys, which are the same each time."""
        if table not in self._keys:
            keys = self._keys[table] = {role: secrets.token_hex(16) for role in get_args(Role)}
            self._by_key |= {digest(key): (table, role) for role, key in keys.items()}
        return self._keys[table].copy()

    def find(self, key: str) -> tuple[Table, Role] | None:
        return self._by_key.get(digest(key))

    def keep(self, table: Table) -> None:
        """Somebody has the table open."""
        if countdown := self._deserted.pop(table, None):
            countdown.cancel()

    def close_later(self, table: Table, seconds: float, nursery: trio.Nursery) -> None:
        """Nobody has the table open. Close it, unless `keep` comes first."""
        countdown = self._deserted[table] = trio.CancelScope()

        async def wait_and_close() -> None:
            with countdown:
                await trio.sleep(seconds)
            if self._deserted.get(table) is countdown:
                del self._deserted[table]
                for key in self._keys.pop(table).values():
                    del self._by_key[digest(key)]
                table.close()

        nursery.start_soon(wait_and_close)

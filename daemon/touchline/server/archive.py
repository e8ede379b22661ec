"""The one place where a daemon keeps finished games."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import trio

from touchline.store.record import Record

if TYPE_CHECKING:
    from touchline.store.database import Store

GAMES_FOR_THE_PAGE = 10_000


class Archive:
    """The games of clients' matches and of the page, which both `match_record` and the page read.

    A game stays while its client is connected. Of the others, the newest `keep` stay.
    """

    def __init__(self) -> None:
        self.keep = 0
        self._ids = count(1)
        self._released: deque[int] = deque()

    @cached_property
    def store(self) -> "Store":
        """Most daemons never store a game, so SQLite waits until one does."""
        from touchline.store.database import Store

        return Store.temporary()

    def new_id(self) -> int:
        return next(self._ids)

    async def add(self, record: Record) -> None:
        """Store a game under its id, which came from `new_id`."""
        store = self.store
        stale = [self._released.popleft() for _ in range(len(self._released) - self.keep)]

        def write() -> None:
            for id in stale:
                store.forget(id)
            store.add(record)

        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(write)

    async def get(self, id: int) -> Record:
        """A game that was added, and has not been released."""
        record = await trio.to_thread.run_sync(self.store.get, id)
        assert record
        return record

    def release(self, ids: Iterable[int]) -> None:
        """No client needs these games any more."""
        self._released.extend(ids)

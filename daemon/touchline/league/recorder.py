"""Storing finished games, and only then announcing them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from math import inf

import trio

from touchline.arbiter.play import Played
from touchline.nurseries import together
from touchline.store.record import Record

Keep = Callable[[Sequence[Played]], Awaitable[None]]

_BATCH_SECONDS = 0.05
_MOST_UNSTORED = 16
_MOST_UNANNOUNCED = 256
_ANNOUNCING_GRACE_SECONDS = 2.0


class Recorder:
    """Stores games in the order that they finish, and announces them.

    Storing never waits for announcing, and no game waits for either. If one falls far behind, the
    runner starts no more games until it has caught up.
    """

    def __init__(
        self, keep: Keep, announce: Callable[[Record], None], on_progress: Callable[[], None]
    ) -> None:
        """`announce` is called in a thread, and may block."""
        self.unstored = self.unannounced = 0
        self._keep, self._announce, self._on_progress = keep, announce, on_progress
        self._finished, self._to_store = trio.open_memory_channel[Played](inf)
        self._stored, self._to_announce = trio.open_memory_channel[list[Record]](inf)

    @property
    def is_behind(self) -> bool:
        return self.unstored >= _MOST_UNSTORED or self.unannounced >= _MOST_UNANNOUNCED

    def add(self, played: Played) -> None:
        self.unstored += 1
        self._finished.send_nowait(played)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Whatever ends the block, every game that was added is stored before it is left."""
        announcing, announced = trio.CancelScope(shield=True), trio.Event()

        async def announce() -> None:
            with announcing:
                await self._announce_games()
            announced.set()

        async with together() as nursery:
            nursery.start_soon(self._store_games)
            nursery.start_soon(announce)
            try:
                with self._finished:
                    yield
                await announced.wait()
            finally:  # A reader that has stopped reading must not hold up a stop.
                announcing.deadline = trio.current_time() + _ANNOUNCING_GRACE_SECONDS

    async def _store_games(self) -> None:
        with trio.CancelScope(shield=True), self._stored:
            due = -inf
            async for first in self._to_store:
                games = await self._gather(first, due)
                due = trio.current_time() + _BATCH_SECONDS
                await self._keep(games)
                self._stored.send_nowait([game.record for game in games])
                self.unstored -= len(games)
                self.unannounced += len(games)
                self._on_progress()

    async def _gather(self, first: Played, until: float) -> list[Played]:
        """A lone game is stored at once. In a stream of quick ones, several share the cost."""
        games = [first]
        with suppress(trio.WouldBlock, trio.EndOfChannel):
            with trio.move_on_at(until):
                while len(games) < _MOST_UNSTORED // 2:
                    games.append(await self._to_store.receive())
            while True:
                games.append(self._to_store.receive_nowait())
        return games

    async def _announce_games(self) -> None:
        def announce(records: list[Record]) -> None:
            for record in records:
                self._announce(record)

        async for records in self._to_announce:
            await trio.to_thread.run_sync(announce, records, abandon_on_cancel=True)
            was_behind = self.is_behind
            self.unannounced -= len(records)
            if was_behind:
                self._on_progress()

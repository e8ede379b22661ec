"""What the page shows: a store of finished games, and news of those in progress."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import trio

from touchline.arbiter.events import Ended, Event, Moved, Started, as_json
from touchline.errors import TouchlineError
from touchline.store.database import Store

from .event_stream import EventStream
from .feeds import Audience
from .live import LiveGame
from .overview import Overview, OverviewReader
from .throttle import Lane, Shared

if TYPE_CHECKING:
    from .play.session import Connect

_FOLLOW_SECONDS = 0.5


class Site:
    """One match, league or daemon, as spectators see it.

    All but the games in progress comes from the store. `title` is for a store that has none,
    `connect` lets people play, and `trouble` says why games cannot be played or stored just now.
    """

    def __init__(
        self,
        store: Store,
        *,
        title: str = "Touchline",
        connect: "Connect | None" = None,
        trouble: Callable[[], str | None] = lambda: None,
    ) -> None:
        self.store = store
        self.title = title
        self.connect = connect
        self.trouble = trouble
        self.audience = Audience()
        self.stream = EventStream()
        self.live: dict[int, LiveGame] = {}
        self.hears_games = True
        """False if they are played by another process, which shows them only once stored."""
        self.finished = False
        self.events = 0
        self.moves = 0
        self._lane = Lane(share=0.15)
        self._reader = OverviewReader(store)
        self._overview = Shared[Overview](rest=0.5, lane=self._lane)

    def emit(self, event: Event) -> None:
        """Take note of an event. This does no work for any one viewer, and never blocks."""
        self.events += 1
        match event:
            case Moved() if event.id in self.live:
                self.moves += 1
                self.live[event.id].move(event)
            case Started():
                self._break_off(event.id)
                self.live[event.id] = LiveGame(event)
            case Ended() if event.id in self.live:
                self.live.pop(event.id).end(event)
        if self.stream.readers:
            self.stream.add(as_json(event, game=event.id))

    async def overview(self) -> Overview:
        """The league as it stands, or stood a moment ago."""
        version = self.finished, self.events, trio.current_time() // 1
        read = partial(self._lane.run, self._reader.read, self.finished)
        return await self._overview.get(version, read, latest=self.finished)

    async def finish(self) -> None:
        """The run is over. Returns once every viewer has been sent how it ended."""
        for id in list(self.live):
            self._break_off(id)
        self.finished = True
        self._lane.stop_pacing()
        await self.audience.wait_until_gone()

    async def follow_store(self) -> None:
        """Announce the end of each game that another process stores, until cancelled."""
        self.hears_games = False
        store, serial = self.store, None

        def read_new() -> list[Ended]:
            nonlocal serial
            store.generation()  # This notices a database that has appeared or been restored.
            if serial is None or not self.stream.readers or store.last_serial() < serial:
                serial = store.last_serial()
            results = [result for result, _ in store.since(serial)]
            serial = results[-1].serial if results else serial
            return [Ended(result.id, result.result, result.reason) for result in results]

        while True:
            with suppress(TouchlineError):  # The pages say that the store cannot be read.
                for ended in await self._lane.run(read_new):
                    self.emit(ended)
            await trio.sleep(_FOLLOW_SECONDS)

    def _break_off(self, id: int) -> None:
        if id in self.live:
            self.emit(Ended(id, "Void", "aborted"))

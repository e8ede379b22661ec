"""What the page shows: a store of finished games, and news of those in progress."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import trio

from touchline.arbiter.events import Ended, Event, Moved, Started
from touchline.games import Outcome
from touchline.stats.sprt import Trial
from touchline.store.database import Store
from touchline.store.record import Record

from .live import LiveGame
from .play.session import Connect
from .standings_cache import Rating, StandingsCache, Summary
from .throttle import Lane, Shared

ARCHIVED_GAMES = 10_000

_QUIET_SECONDS = 5  # games can be stored with no event, so the store is also checked this often


class Site:
    """One match, league or daemon. `connect` lets people play, and `rated` shows ratings."""

    def __init__(
        self,
        title: str,
        store: Store,
        names: Sequence[str] | None = None,
        anchor: tuple[str, float] | None = None,
        trial: Callable[[], Trial | None] = lambda: None,
        rated: bool = True,
        connect: Connect | None = None,
        trouble: Callable[[], str | None] = lambda: None,
    ) -> None:
        self.trouble = trouble
        self.finished = False
        self.title = title
        self.store = store
        self.anchor = anchor
        self.trial = trial
        self.rated = rated
        self.connect = connect
        self.live: dict[int, LiveGame] = {}
        self.events = 0
        self._endings = self._forgotten = 0
        self._archived: deque[int] = deque()
        self._ledger = StandingsCache(store, names, anchor)
        self._lane = Lane(share=0.15)
        self._summary = Shared[Summary](rest=1)

    def emit(self, event: Event) -> None:
        """Take note of an event. This does no work for viewers, and never blocks."""
        self.events += 1
        match event:
            case Started():
                self.live[event.id] = LiveGame(event)
            case Moved() if event.id in self.live:
                self.live[event.id].move(event)
            case Ended():
                self._endings += 1
                if game := self.live.pop(event.id, None):
                    game.end(Outcome(event.result, event.reason))

    async def archive(self, record: Record) -> None:
        """Store a game that belongs to no league. Only the newest are kept."""
        await trio.to_thread.run_sync(self.store.add, record)
        self._archived.append(record.id)
        if len(self._archived) > ARCHIVED_GAMES:
            await trio.to_thread.run_sync(self.store.forget, self._archived.popleft())
            self._forgotten += 1
        self._endings += 1

    async def finish(self) -> None:
        """Take note that the run is over."""
        self.finished = True
        self._endings += 1

    async def summary(self) -> Summary:
        version = self._endings, trio.current_time() // _QUIET_SECONDS
        return await self._summary.get(
            version, partial(self._lane.run, self._ledger.summary, self._forgotten)
        )

    async def history(self, bot: str, games: int) -> list[Rating]:
        return await self._lane.run(self._ledger.history, bot, games)

"""Who meets whom next, in each format. A schedule is lazy, and skips what is stored."""

import heapq
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Protocol

import trio

from touchline.store.database import Store

from ..config.settings import League
from ..standings import Row, Tally
from . import pairing

_REFIT_EVERY = 0.5


class Meeting(NamedTuple):
    """A pair of games. `first` is first in the first of them."""

    round: int
    first: str
    second: str


class Availability(Protocol):
    """What a schedule needs to know of the games in progress."""

    @property
    def quiet(self) -> bool:
        """Whether every game of every meeting so far is stored."""

    @property
    def playing(self) -> Collection[str]: ...

    def can_play(self, *bots: str) -> bool: ...


class Numbering:
    """Hands out the lowest unused number from 1. It is small as long as there are few gaps."""

    def __init__(self) -> None:
        self.lowest = 1
        self._above: set[int] = set()

    def use(self, number: int) -> None:
        if number >= self.lowest:
            self._above.add(number)
        while self.lowest in self._above:
            self._above.remove(self.lowest)
            self.lowest += 1

    def take(self) -> int:
        number = self.lowest
        self.use(number)
        return number


class Schedule(ABC):
    meetings_a_round: int
    exhausted: bool

    @abstractmethod
    async def next(self, floor: Availability) -> Meeting | None:
        """A meeting of which no game is stored, and which can start now."""


class FixedSchedule(Schedule):
    """The same meetings in every round: a round robin or a gauntlet."""

    def __init__(self, league: League, store: Store) -> None:
        pair_up = pairing.gauntlet if league.format == "gauntlet" else pairing.round_robin
        self._meetings = pair_up(league.names)
        self._last = league.rounds or float("inf")
        self._rounds = {frozenset(bots): Numbering() for bots in self._meetings}
        for game in store.all_results():
            if rounds := self._rounds.get(frozenset((game.black, game.white))):
                rounds.use(game.round)
        # Each meeting goes through the rounds at its own pace, so an absent bot holds up no other.
        self._queue: list[tuple[int, int]] = []
        for index in range(len(self._meetings)):
            self._enqueue(index)
        self.meetings_a_round = len(self._meetings)
        self.exhausted = not self._queue

    async def next(self, floor: Availability) -> Meeting | None:
        waiting, meeting = [], None
        while self._queue and not meeting:
            round, index = heapq.heappop(self._queue)
            if floor.can_play(*self._meetings[index]):
                meeting = Meeting(round, *self._meetings[index])
                self._enqueue(index)
            else:
                waiting.append((round, index))
        for entry in waiting:
            heapq.heappush(self._queue, entry)
        self.exhausted = not self._queue
        return meeting

    def _enqueue(self, index: int) -> None:
        round = self._rounds[frozenset(self._meetings[index])].take()
        if round <= self._last:
            heapq.heappush(self._queue, (round, index))


class Swiss(Schedule):
    """Each round is paired from the rounds before it, so it waits for all their games."""

    def __init__(self, league: League, store: Store) -> None:
        self._names, self._last, self._store = league.names, league.rounds, store
        self._resume_at = max((game.round for game in store.all_results()), default=0)
        self._round = 0
        self._points = dict.fromkeys(self._names, 0.0)
        self._met: Counter[frozenset[str]] = Counter()
        self._byes: Counter[str] = Counter()
        self._unplayed: list[tuple[str, str]] = []
        self.meetings_a_round = len(self._names) // 2
        self.exhausted = False

    async def next(self, floor: Availability) -> Meeting | None:
        while not self._unplayed and floor.quiet and self._round != self._last:
            await trio.to_thread.run_sync(self._next_round)
        bots = next((bots for bots in self._unplayed if floor.can_play(*bots)), None)
        if bots:
            self._unplayed.remove(bots)
        self.exhausted = not self._unplayed and self._round == self._last
        return Meeting(self._round, *bots) if bots else None

    def _next_round(self) -> None:
        if self._round:
            self._score_round()
        self._round += 1
        if self._round < self._resume_at:
            return
        stored = {frozenset((g.black, g.white)) for g in self._store.results(round=self._round)}
        meetings = self._pair(self._names)
        if not stored <= set(map(frozenset, meetings)):  # The bots have changed since.
            meetings = self._pair([n for n in self._names if not any(n in met for met in stored)])
        self._unplayed = [bots for bots in meetings if frozenset(bots) not in stored]

    def _pair(self, names: list[str]) -> list[tuple[str, str]]:
        after = self._last - self._round if self._last else len(names)
        return pairing.swiss(names, self._points, self._met, self._byes, after)

    def _score_round(self) -> None:
        games = self._store.results(round=self._round)
        self._met.update({frozenset((game.black, game.white)) for game in games})
        for name in self._names:
            points = [game.points(name) for game in games if name in (game.black, game.white)]
            # For pairing alone, a bye is a drawn meeting.
            self._points[name] += sum(points) if points else 1
            self._byes[name] += not points


class Ladder(Schedule):
    """Meetings among whoever is present and free. A round is enough for each to have one."""

    def __init__(self, league: League, store: Store, tally: Tally) -> None:
        self._league, self._tally = league, tally
        self._matchmaker = pairing.Ladder()
        self._rows: list[Row] = []
        self._fitted = -1, -_REFIT_EVERY
        names = set(league.names)
        self._met = len({g.pair for g in store.all_results() if {g.black, g.white} <= names})
        self.meetings_a_round = (len(names) + 1) // 2
        self._total = (league.rounds or float("inf")) * self.meetings_a_round
        self.exhausted = self._met >= self._total

    async def next(self, floor: Availability) -> Meeting | None:
        if self.exhausted:
            return None
        await self._refit()
        names, playing = self._league.names, floor.playing
        free = [name for name in names if name not in playing and floor.can_play(name)]
        elo = {row.name: row.elo for row in self._rows}
        err95 = {row.name: row.elo_err95 for row in self._rows}
        if not (bots := self._matchmaker.choose(free, playing, elo, err95)):
            return None
        round = self._met // self.meetings_a_round + 1
        self._met += 1
        self.exhausted = self._met >= self._total
        return Meeting(round, *bots)

    async def _refit(self) -> None:
        games, at = self._fitted
        if games != self._tally.games and trio.current_time() - at >= _REFIT_EVERY:
            self._fitted = self._tally.games, trio.current_time()
            self._rows = (await trio.to_thread.run_sync(self._tally.standings)).rows


def schedule(league: League, store: Store, tally: Tally) -> Schedule:
    """Blocks while it reads the store."""
    if league.sprt:  # Two bots meet alike in any format, and only a rota leaves no round out.
        return FixedSchedule(league, store)
    if league.format == "ladder":
        return Ladder(league, store, tally)
    return Swiss(league, store) if league.format == "swiss" else FixedSchedule(league, store)

"""The ladder: meetings among whoever is present and free."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from touchline.store.database import Result

from .format import Availability, Format, Meeting, rounds_in
from .matchmaker import Matchmaker


class LadderRatings(NamedTuple):
    elo: Mapping[str, float | None] = {}
    err95: Mapping[str, float | None] = {}


class Ladder(Format):
    """Pairs whichever bots are free. A round is enough meetings for each bot to have one."""

    def __init__(self) -> None:
        self.ratings = LadderRatings()
        """The latest that were fitted. Pairing never waits for newer ones."""
        self._matchmaker = Matchmaker()
        self._heard: Counter[frozenset[str]] = Counter()
        self._halves: set[int] = set()
        self._given: Counter[frozenset[str]] = Counter()
        """Meetings of which no game has been heard yet."""

    def enrol(self, names: Sequence[str], resting: Collection[str], games: int | None) -> None:
        self._active = set(names).difference(resting)
        members = set(names)
        self._met = sum(n for bots, n in (self._heard + self._given).items() if bots <= members)
        self._a_round = max(1, (len(names) + 1) // 2)
        self._last = rounds_in(games) * self._a_round

    def hear(self, result: Result) -> None:
        if result.pair in self._halves:
            self._halves.remove(result.pair)
            return
        self._halves.add(result.pair)
        self._heard[bots := frozenset((result.black, result.white))] += 1
        if (given := self._given.pop(bots, 0)) > 1:
            self._given[bots] = given - 1

    def forget(self, name: str) -> None:
        self._matchmaker.forget(name)

    async def next(self, availability: Availability) -> Meeting | None:
        if self.is_exhausted():
            return None
        bots = self._matchmaker.choose(availability.free(), availability.playing, *self.ratings)
        if not bots:
            return None
        self._given[frozenset(bots)] += 1
        self._met += 1
        return Meeting((self._met - 1) // self._a_round + 1, *bots)

    def is_exhausted(self) -> bool:
        return self._met >= self._last

    def total(self) -> int | None:
        return None if self._last == float("inf") else 2 * int(self._last)

    def awaited(self) -> set[str]:
        return self._active

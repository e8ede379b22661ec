"""Formats with the same meetings in every round: the round robin and the gauntlet."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from heapq import heappop, heappush

from touchline.store.database import Result

from .format import NO_JOB, Availability, Format, Meeting, rounds_in
from .numbering import Numbering

Bots = tuple[str, str]


class RoundRobin(Sequence[Bots]):
    """Every two bots once, by the circle method: no bot plays again until the others have.

    A meeting is worked out when it is asked for, since 1,000 bots have half a million.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return len(self._names) * (len(self._names) - 1) // 2

    def __getitem__(self, index: int) -> Bots:  # type: ignore[override]
        if not 0 <= index < len(self):
            raise IndexError(index)
        is_odd = len(self._names) % 2
        circle = len(self._names) + is_odd - 1  # Seat 0 stays put, and the others go round.
        turn, table = divmod(index, len(self._names) // 2)
        if is_odd:  # Skip the table of the last seat, which is empty.
            empty = (circle - 1 + turn) % circle + 1
            table += table >= min(empty, circle - empty)
        seats = ((seat - 1 - turn) % circle + 1 if seat else 0 for seat in (table, circle - table))
        one, other = sorted(seats)
        return self._names[one], self._names[other]


def gauntlet(names: Sequence[str]) -> list[Bots]:
    """The first bot against each of the rest."""
    return [(names[0], name) for name in names[1:]]


class FixedSchedule(Format):
    """Each meeting goes through the rounds at its own pace, so an absent bot holds up no other.

    A meeting that is due is one number, `round * len(meetings) + index`, in a heap. One that cannot
    start moves to the heap of its obstacle, and costs nothing more until that has cleared.
    """

    def __init__(self, pair_up: Callable[[Sequence[str]], Sequence[Bots]]) -> None:
        self._pair_up = pair_up
        self._rounds: dict[Bots, Numbering] = defaultdict(Numbering)
        self.enrol((), (), None)

    def enrol(self, names: Sequence[str], resting: Collection[str], games: int | None) -> None:
        self._meetings, self._resting, self._games = self._pair_up(names), set(resting), games
        self._size = size = len(self._meetings)
        self._due = list(range(size, 2 * size))
        self._held: dict[str, list[int]] = defaultdict(list)
        self._active = len(self._pair_up([name for name in names if name not in self._resting]))

    def hear(self, result: Result) -> None:
        self._rounds[_either_way(result.black, result.white)].use(result.round)

    def forget(self, name: str) -> None:
        for bots in [bots for bots in self._rounds if name in bots]:
            del self._rounds[bots]

    async def next(self, availability: Availability) -> Meeting | None:
        freed = [heap for why, heap in self._held.items() if heap and availability.is_cleared(why)]
        while heaps := [heap for heap in (self._settled(), *freed) if heap]:
            due = heappop(min(heaps, key=lambda heap: heap[0]))
            bots = self._meetings[index := due % self._size]
            if (obstacle := availability.obstacle(*bots)) is not None:
                heappush(held := self._held[obstacle], due)
                freed = [heap for heap in freed if heap is not held]
                continue
            rounds = self._rounds[_either_way(*bots)]
            meeting = Meeting(rounds.take(), *bots)
            self._enqueue(index, rounds.lowest)
            return meeting
        return None

    def is_exhausted(self) -> bool:
        return not (self._settled() or any(self._held.values()))

    def total(self) -> int | None:
        return self._games and self._games * self._active

    def awaited(self) -> set[str]:
        return {why for why, heap in self._held.items() if heap} - {NO_JOB}

    def _settled(self) -> list[int]:
        """The heap, with its top corrected. `enrol` puts every meeting in round 1, to be quick."""
        while self._due:
            round, index = divmod(self._due[0], self._size)
            bots = self._meetings[index]
            played = self._rounds.get(_either_way(*bots))
            lowest = played.lowest if played else 1
            is_active = self._resting.isdisjoint(bots)
            if is_active and round == lowest:
                break
            heappop(self._due)
            if is_active:
                self._enqueue(index, lowest)
        return self._due

    def _enqueue(self, index: int, round: int) -> None:
        if round <= rounds_in(self._games):
            heappush(self._due, round * self._size + index)


def _either_way(one: str, other: str) -> Bots:
    return (one, other) if one < other else (other, one)

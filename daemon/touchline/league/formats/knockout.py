"""Single elimination. The bracket follows from the seeds and the results alone.

A game's `round` is its stage. Each pair has a number that is fixed by its place in the bracket, so
its seed and its opening are the same however the games are spread over jobs and runs.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from touchline.store.database import Result
from touchline.store.description import Description

from .format import Availability, Format, Meeting, rounds_in


class Tie(NamedTuple):
    bots: tuple[str | None, str | None]
    """The better seed first. None is a bye, or the winner of a tie that is still open."""
    points: tuple[float, float] = (0.0, 0.0)
    pairs: int = 0
    """How many are finished."""
    winner: str | None = None
    bye: bool = False
    due: tuple[int, ...] = ()
    """The numbers of the unfinished pairs that it is sure to need."""


class Bracket(NamedTuple):
    stages: list[list[Tie]]
    """The final last. Ties 2N and 2N + 1 of a stage lead to tie N of the next."""
    places: dict[str, int]
    """1, 2, 3, 3, 5...; a bot that is still in has the place that it is sure of."""
    seeds: tuple[str, ...]


def bracket(description: Description, results: Iterable[Result]) -> Bracket:
    knockout = Knockout(description)
    for result in results:
        knockout.hear(result)
    return knockout.bracket()


class Knockout(Format):
    """A tie is `rounds` pairs, then up to `tiebreak` more, and then the better seed goes on."""

    def __init__(self, description: Description) -> None:
        self._seeds, self._tiebreak = description.seeds, description.tiebreak
        self._rounds = int(rounds_in(description.games or 2))
        self._points: dict[int, Counter[str]] = defaultdict(Counter)
        """By pair, in halves, so that a finished pair has four."""
        self._given: set[int] = set()
        self._active: set[str] = set()
        self._ready: list[Meeting] | None = None

    def enrol(self, names: Sequence[str], resting: Collection[str], games: int | None) -> None:
        self._active, self._ready = set(names).difference(resting), None

    def hear(self, result: Result) -> None:
        self._given.add(result.pair)
        for name in (result.black, result.white):
            self._points[result.pair][name] += round(2 * result.points(name))
        if not self._ready:  # While meetings are ready, the bracket need not be drawn again.
            self._ready = None

    async def next(self, availability: Availability) -> Meeting | None:
        for _ in range(2):  # The second time, from a bracket that is drawn afresh.
            for meeting in self._meetings():
                if availability.obstacle(meeting.first, meeting.second) is None:
                    assert self._ready and meeting.pair
                    self._ready.remove(meeting)
                    self._given.add(meeting.pair)
                    self._ready = self._ready or None
                    return meeting
            self._ready = None
        return None

    def is_exhausted(self) -> bool:
        ties = (tie for stage in self.bracket().stages for tie in stage)
        return not (self._ready or any(tie.due and self._is_playable(tie) for tie in ties))

    def total(self) -> int | None:
        return 2 * max(self._rounds * (len(self._seeds) - 1), len(self._given))

    def awaited(self) -> set[str]:
        return {name for meeting in self._meetings() for name in (meeting.first, meeting.second)}

    def held_up_by(self) -> set[str]:
        ties = (tie for stage in self.bracket().stages for tie in stage if tie.due)
        return {bot for tie in ties for bot in tie.bots if bot and bot not in self._active}

    def bracket(self) -> Bracket:
        seeds = self._seeds
        bots = [seeds[rank] if rank < len(seeds) else None for rank in _draw(len(seeds))]
        ranks = {name: rank for rank, name in enumerate(seeds)}
        stages: list[list[Tie]] = []
        places: dict[str, int] = {}
        number = 0
        while len(bots) > 1:
            places |= {name: len(bots) // 2 + 1 for name in bots if name}
            ties = []
            for two in zip(bots[::2], bots[1::2], strict=True):
                one, other = sorted(two, key=lambda name: ranks.get(name or "", len(ranks)))
                if not (stages or other):
                    ties.append(Tie((one, None), winner=one, bye=True))
                    continue
                ties.append(self._tie(number, one, other) if one and other else Tie((one, other)))
                number += 1
            stages.append(ties)
            bots = [tie.winner for tie in ties]
        return Bracket(stages, places | {name: 1 for name in bots if name}, seeds)

    def _tie(self, number: int, one: str, other: str) -> Tie:
        regular = range(number * self._rounds + 1, (number + 1) * self._rounds + 1)
        after_all_regular = (len(self._seeds) - 1) * self._rounds + number * self._tiebreak + 1
        spare = range(after_all_regular, after_all_regular + self._tiebreak)
        halves, pairs = Counter[str](), 0
        due: tuple[int, ...] = ()
        for batch in (regular, *([pair] for pair in spare)):
            for pair in batch:
                halves.update(played := self._points.get(pair, Counter()))
                due += (pair,) * (played.total() < 4)
            pairs += len(batch) - len(due)
            if due or halves[one] != halves[other]:
                break
        winner = None if due else other if halves[other] > halves[one] else one
        return Tie((one, other), (halves[one] / 2, halves[other] / 2), pairs, winner, due=due)

    def _is_playable(self, tie: Tie) -> bool:
        return self._active.issuperset(tie.bots)

    def _meetings(self) -> list[Meeting]:
        if self._ready is None:
            self._ready = [
                Meeting(stage, str(tie.bots[0]), str(tie.bots[1]), pair)
                for stage, ties in enumerate(self.bracket().stages, 1)
                for tie in filter(self._is_playable, ties)
                for pair in tie.due
                if pair not in self._given
            ]
        return self._ready


def _draw(entrants: int) -> list[int]:
    """Ranks from 0 in the order of the first stage, so that the best seeds meet last."""
    ranks = [0]
    while len(ranks) < entrants:
        ranks = [rank for high in ranks for rank in (high, 2 * len(ranks) - 1 - high)]
    return ranks

"""Tuning: two copies of a bot meet in every round, with its options nudged opposite ways."""

from collections.abc import Iterable, Sequence
from math import floor, log10
from typing import NamedTuple

from touchline.stats.spsa import Spsa
from touchline.store.database import Result
from touchline.store.description import Description, Parameter

from .fixed import FixedSchedule, gauntlet
from .format import Availability, Meeting, Options

PLUS, MINUS = "-plus", "-minus"
"""What the names of the two copies end in."""

_PATH_POINTS = 256


class Point(NamedTuple):
    games: int
    values: dict[str, float]


class Tuning(FixedSchedule):
    """The values follow from the results in the order that they finished, so a run resumes."""

    def __init__(self, description: Description) -> None:
        super().__init__(gauntlet)
        self._parameters = description.parameters
        self._spsa = Spsa(description.parameters, description.planned, description.seed or 0)
        self._leads: dict[int, float] = {}
        self._stride = 1
        self._path = [self._latest()]

    @property
    def best(self) -> dict[str, float]:
        """The values to use."""
        return dict(self._named(self._spsa.best))

    @property
    def path(self) -> list[Point]:
        """Evenly spaced from the start, and then the latest."""
        latest = self._latest()
        return [point for point in self._path if point.games < latest.games] + [latest]

    def hear(self, result: Result) -> None:
        super().hear(result)
        plus = result.black if result.black.endswith(PLUS) else result.white
        lead = 2 * result.points(plus) - 1
        if result.round not in self._leads:
            self._leads[result.round] = lead
            return
        self._spsa.add(result.round, lead + self._leads.pop(result.round))
        if self._spsa.pairs % self._stride == 0:
            self._path.append(self._latest())
        if len(self._path) > _PATH_POINTS:
            self._path, self._stride = self._path[::2], 2 * self._stride

    async def next(self, availability: Availability) -> Meeting | None:
        if not (meeting := await super().next(availability)):
            return None
        plus, minus = self._spsa.probes(meeting.round)
        options: tuple[Options, Options] = self._named(plus), self._named(minus)
        return meeting._replace(options=options)

    def _latest(self) -> Point:
        return Point(2 * self._spsa.pairs, dict(self._named(self._spsa.values)))

    def _named(self, values: Sequence[float]) -> tuple[tuple[str, float], ...]:
        both = zip(self._parameters, values, strict=True)
        return tuple((parameter.name, _rounded(value, parameter)) for parameter, value in both)


def _rounded(value: float, parameter: Parameter) -> float:
    """Keep about six significant digits of the range's width, and stay within the range."""
    if isinstance(value, int):
        return value
    places = 5 - floor(log10(parameter.high - parameter.low))
    return min(max(round(value, places), parameter.low), parameter.high)


def tuning(description: Description, results: Iterable[Result]) -> Tuning:
    """As it stands after these results, which are in the order that they finished."""
    tuned = Tuning(description)
    for result in results:
        tuned.hear(result)
    return tuned

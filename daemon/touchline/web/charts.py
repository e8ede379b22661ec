"""Where the marks of a chart go, in percent of its frame. The templates draw them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from touchline.league.standings import Row
from touchline.stats.sprt import LOWER, UPPER

from .standings_cache import Rating


class Scale(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float], least_margin: float = 1) -> Self:
        """A scale that holds the values with a little room to spare."""
        ordered = sorted(values) or [0]
        margin = max((ordered[-1] - ordered[0]) / 16, least_margin)
        return cls(ordered[0] - margin, ordered[-1] + margin)

    def across(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)

    def ticks(self, most: int = 6) -> range:
        """A few round whole numbers on the scale."""
        least = max(1, (self.high - self.low) / most)
        unit = 10 ** math.floor(math.log10(least))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


class Plot(NamedTuple):
    x: Scale
    y: Scale
    line: Sequence[tuple[float, float]]
    band: Sequence[tuple[float, float]] = ()
    """The outline of the interval around the line."""
    bounds: Sequence[tuple[float, str]] = ()

    def points(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x.across(x)},{self.y.down(y)}" for x, y in points)


def interval_scale(rows: Iterable[Row]) -> Scale:
    """The scale that the standings' bars share."""
    return Scale.around(
        row.elo + side * row.elo_err95
        for row in rows
        if row.elo is not None and row.elo_err95 is not None
        for side in (-1, 1)
    )


def rating_plot(ratings: Sequence[Rating]) -> Plot:
    highs = [(games, elo + err95) for games, elo, err95 in ratings]
    lows = [(games, elo - err95) for games, elo, err95 in ratings]
    band = highs + lows[::-1]
    line = [(games, elo) for games, elo, _ in ratings]
    return Plot(Scale(0, line[-1][0]), Scale.around((y for _, y in band), 10), line, band)


def sprt_plot(path: Sequence[tuple[int, float]]) -> Plot:
    line = [(0, 0.0), *path]
    y = Scale.around([LOWER, UPPER, *(llr for _, llr in line)], 0.3)
    bounds = [(UPPER, "accept H1"), (LOWER, "accept H0")]
    return Plot(Scale(0, max(10, line[-1][0])), y, line, bounds=bounds)

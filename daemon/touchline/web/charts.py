"""Where the marks of a chart go, in percent of its frame. The templates draw them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from touchline.stats.sprt import LOWER, UPPER
from touchline.store.description import Parameter

Point = tuple[float, float]

_MOST_POINTS = 400  # about as many as a plot is wide


class Scale(NamedTuple):
    low: float
    high: float
    finest: float = 1
    """The least distance between two ticks."""

    @classmethod
    def around(cls, values: Iterable[float], least_margin: float = 1) -> Self:
        """A scale that holds the values with a little room to spare."""
        ordered = sorted(values) or [0]
        margin = max(ordered[-1] / 16 - ordered[0] / 16, least_margin)
        return cls(ordered[0] - margin, ordered[-1] + margin)

    def across(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)

    def ticks(self, most: int = 6) -> list[float]:
        """A few round numbers on the scale."""
        least = max(self.finest, (self.high - self.low) / most)
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= least)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [n * step for n in range(first, last + 1)]


class Plot(NamedTuple):
    x: Scale
    y: Scale
    lines: dict[str, Sequence[Point]]
    """By the class that styles each."""
    band: Sequence[Point] = ()
    """The outline of an interval."""
    bounds: Sequence[tuple[float, str]] = ()
    unit: str = ""

    def points(self, points: Sequence[Point]) -> str:
        """As SVG wants them, thinned out if there are more than could be seen."""
        shown = [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]
        return " ".join(f"{self.x.across(x):.4g},{self.y.down(y):.3g}" for x, y in shown)


def rating_plot(ratings: Sequence[tuple[int, float, float]]) -> Plot:
    """From a bot's games so far, its Elo and that figure's error."""
    highs = [(games, elo + err95) for games, elo, err95 in ratings]
    lows = [(games, elo - err95) for games, elo, err95 in ratings]
    band = highs + lows[::-1]
    line = [(games, elo) for games, elo, _ in ratings]
    return Plot(Scale(0, line[-1][0]), Scale.around((y for _, y in band), 10), {"": line}, band)


def sprt_plot(path: Sequence[tuple[int, float]]) -> Plot:
    line = [(0, 0.0), *path]
    y = Scale.around([LOWER, UPPER, *(llr for _, llr in line)], 0.3)
    bounds = [(UPPER, "accept H1"), (LOWER, "accept H0")]
    return Plot(Scale(0, max(10, line[-1][0])), y, {"": line}, bounds=bounds)


def parameter_plot(parameter: Parameter, values: Sequence[Point], planned: int) -> Plot:
    """A tuned option over its whole range, by the games played."""
    y = Scale(parameter.low, parameter.high, finest=int(parameter.whole))
    return Plot(Scale(0, max(1, planned, values[-1][0])), y, {"": values})

"""SPSA: finding the values at which a bot plays best, from games between two nudged copies of it.

The exponents are those that fishtest uses. Its step sizes suit runs of many thousands of games, so
ours follow from each range and the number of pairs.
"""

from collections.abc import Sequence
from math import floor
from random import Random
from typing import Protocol

_ALPHA, _GAMMA = 0.602, 0.101
# For a run of `_USUAL_PAIRS`: the last nudge as a share of the range, and the last learning rate.
_USUAL_PAIRS, _LAST_NUDGE, _LAST_RATE = 500, 0.2, 0.01
_WIDEST_NUDGE = 0.5
_SETTLING = 0.6  # The answer is the mean of the values after this share of the run.


class Range(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def whole(self) -> bool: ...


class Spsa:
    """The values so far. Pairs are numbered from 1, and their results may come in any order."""

    def __init__(self, ranges: Sequence[Range], planned: int, seed: int) -> None:
        self.values = [float(each.start) for each in ranges]
        self.pairs = 0
        self._ranges, self._planned, self._seed = ranges, max(1, planned), seed
        self._means = self.values.copy()
        self._settled = 0

    @property
    def best(self) -> list[float]:
        """Steadier than the latest values."""
        values = self._means if self._settled else self.values
        return [round(v) if r.whole else v for r, v in zip(self._ranges, values, strict=True)]

    def probes(self, pair: int) -> tuple[list[float], list[float]]:
        """The values for the two sides of a pair: nudged one way, and nudged the other."""
        dice = Random(f"{self._seed} {pair} rounding")
        plus, minus = [], []
        for each, value, nudge in zip(self._ranges, self.values, self._nudges(pair), strict=True):
            up, down = _within(each, value + nudge), _within(each, value - nudge)
            if each.whole:  # Rounded at random, so that a fraction still counts on average.
                luck = dice.random()
                up, down = floor(up + luck), floor(down + luck)
            plus.append(up)
            minus.append(down)
        return plus, minus

    def add(self, pair: int, lead: float) -> None:
        """Count a pair, in which the first of the probes had `lead` more wins than losses."""
        warm_up = self._planned / 10
        slowing = ((warm_up + self._planned) / (warm_up + pair)) ** _ALPHA
        last_rate = _LAST_RATE * (_USUAL_PAIRS / self._planned) ** 0.5
        rate = last_rate * slowing * (pair / self._planned) ** (2 * _GAMMA)
        steps = zip(self._ranges, self.values, self._nudges(pair), strict=True)
        self.values = [_within(each, value + rate * nudge * lead) for each, value, nudge in steps]
        self.pairs += 1
        if self.pairs > _SETTLING * self._planned:
            self._settled += 1
            both = zip(self._means, self.values, strict=True)
            self._means = [mean + (value - mean) / self._settled for mean, value in both]

    def _nudges(self, pair: int) -> list[float]:
        share = min(_WIDEST_NUDGE, _LAST_NUDGE * (_USUAL_PAIRS / pair) ** _GAMMA)
        dice = Random(f"{self._seed} {pair}")
        return [
            dice.choice((-1, 1)) * max(share * (each.high - each.low), 0.5 * each.whole)
            for each in self._ranges
        ]


def _within(bounds: Range, value: float) -> float:
    return min(max(value, bounds.low), bounds.high)

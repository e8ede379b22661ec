"""The generalized sequential probability ratio test, as fishtest defines it.

A hypothesis fixes one figure of the distribution of scores: its mean (logistic Elo), or its mean
in standard deviations (normalized Elo). Each hypothesis is represented by the likeliest
distribution that has its figure, and the test compares those two.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import Literal, Self

import msgspec

from .elo import MOST_RESULTS, expected_score, nelo_per_deviation

Verdict = Literal["H0", "H1"]

MODELS = ("normalized", "logistic")
ALPHA = BETA = 0.05
LOWER = math.log(BETA / (1 - ALPHA))
UPPER = math.log((1 - BETA) / ALPHA)

_ZERO_COUNT = 0.001
_FARTHEST_ELO = 20_000  # odds of 10^50 to one; a bound beyond it is taken as this
_PATH_POINTS = 512
_MOST_STEPS = 200


class Sprt(msgspec.Struct, frozen=True):
    """A test of H0, that the first bot is `elo0` stronger, against H1, that it is `elo1`."""

    elo0: float
    elo1: float
    model: str = "normalized"

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"the SPRT model is {' or '.join(MODELS)}, not {self.model!r}")
        if not (math.isfinite(self.elo0) and math.isfinite(self.elo1)):
            raise ValueError(f"SPRT bounds must be finite, not {self.elo0:g},{self.elo1:g}")
        if self.elo0 >= self.elo1:
            raise ValueError(
                f"the first SPRT bound must be below the second, not {self.elo0:g},{self.elo1:g}"
            )

    @classmethod
    def parse(cls, text: str, model: str = "normalized") -> Self:
        """Read bounds written as `ELO0,ELO1`."""
        try:
            elo0, elo1 = map(float, text.split(","))
        except ValueError:
            raise ValueError(f"SPRT bounds are two numbers, such as 0,5, not {text!r}") from None
        return cls(elo0, elo1, model)

    def llr(self, counts: Sequence[int]) -> float | None:
        """The log-likelihood ratio of H1 to H0, for three or five counts in ascending score."""
        unit = nelo_per_deviation(counts)
        elo0, elo1 = max(self.elo0, -_FARTHEST_ELO), min(self.elo1, _FARTHEST_ELO)
        if elo0 >= elo1 or not 0 < sum(counts) <= MOST_RESULTS:
            return None
        padded = [count or _ZERO_COUNT for count in counts]
        total = sum(padded)
        seen = [count / total for count in padded]

        def misfit(elo: float) -> float:
            # From the weaker bot's side the scores that matter are near 0, where floats are dense.
            shares = seen if elo < 0 else seen[::-1]
            if self.model == "logistic":
                return _misfit_of_mean(shares, expected_score(-abs(elo)))
            return _misfit_of_deficit(shares, abs(elo) / unit)

        return total * (misfit(elo0) - misfit(elo1))

    def verdict(self, llr: float | None) -> Verdict | None:
        """The hypothesis that this ratio accepts, if it has left the bounds."""
        if llr is None or LOWER < llr < UPPER:
            return None
        return "H1" if llr > 0 else "H0"


class Trial:
    """One run of a test, fed pair by pair in schedule order."""

    def __init__(self, sprt: Sprt) -> None:
        self.sprt = sprt
        self.counts = [0] * 5
        self.pairs = 0
        self.llr: float | None = None
        self.verdict: Verdict | None = None
        self.path: list[tuple[int, float]] = []  # evenly spaced (pair, llr), then the latest
        self._stride = 1

    def add(self, points: float) -> None:
        """Count the first bot's points in the next pair, unless the verdict is already in."""
        if points not in (0, 0.5, 1, 1.5, 2):
            raise ValueError(f"a pair scores 0, 0.5, 1, 1.5 or 2 points, not {points}")
        if self.verdict:
            return
        self.counts[int(2 * points)] += 1
        self.pairs += 1
        self.llr = self.sprt.llr(self.counts)
        self.verdict = self.sprt.verdict(self.llr)
        if self.llr is not None:
            self._plot(self.llr)

    def _plot(self, llr: float) -> None:
        if self.path and self.path[-1][0] % self._stride:
            self.path.pop()
        if len(self.path) == _PATH_POINTS:
            del self.path[::2]
            self._stride *= 2
        self.path.append((self.pairs, llr))


def _misfit_of_mean(shares: Sequence[float], mean: float) -> float:
    """The log-likelihood lost, per result, by insisting on this mean score."""
    return _balance(shares, [score - mean for score in _scores(shares)])[0]


def _misfit_of_deficit(shares: Sequence[float], deficit: float) -> float:
    """The same, for a mean score that is `deficit` standard deviations below ½.

    That condition is not linear in the distribution. So take its tangent at a guess of the mean
    and the deviation, fit that, and move the guess to the fit's own mean and deviation.
    """
    scores = _scores(shares)
    mean, deviation = _moments(shares)
    if 0.5 - mean <= deficit * deviation:
        # The results fall short of the deficit. Outright wins and losses can reach any.
        deviation = 0.5 / math.hypot(1, deficit)
        mean = 0.5 - deficit * deviation
    pace, last_gap = 1.0, 0.0
    for _ in range(_MOST_STEPS):
        tangent = [
            score - 0.5 + deficit * (deviation + (score - mean) ** 2 / deviation) / 2
            for score in scores
        ]
        misfit, fitted = _balance(shares, tangent)
        fitted_mean, fitted_deviation = _moments(fitted)
        gap = fitted_deviation - deviation
        if deficit * (gap**2 + (fitted_mean - mean) ** 2) <= 1e-11 * deviation:
            break
        if gap * last_gap < 0 and abs(gap) > abs(last_gap) / 2:  # swinging, as wide bounds can
            pace /= 2
        mean += pace * (fitted_mean - mean)
        deviation += pace * gap
        last_gap = gap
    return misfit


def _balance(shares: Sequence[float], values: Sequence[float]) -> tuple[float, list[float]]:
    """Find the likeliest distribution under which `values` average zero: its misfit, and itself.

    It is share / (1 + tilt * value), at the tilt that makes the average zero.
    """
    average = sum(map(mul, shares, values))
    extreme = min(values) if average > 0 else max(values)
    terms = [(share, -value / extreme) for share, value in zip(shares, values, strict=True)]

    # The scaled values put the root in [0, 1), with a pole at 1. Multiplied by (1 - tilt) the
    # average is convex and has no pole, so Newton's method climbs to the root and never past it.
    tilt = 0.0
    for _ in range(_MOST_STEPS):
        height = descent = 0.0
        for share, value in terms:
            divisor = 1 + tilt * value
            term = share * value / divisor
            height += term
            descent += term * (1 + value) / divisor
        step = min((1 - tilt) * height / descent, 1 - 1e-15 - tilt)
        tilt += step
        if step <= 1e-7 * tilt:
            break

    fitted = [share / (1 + tilt * value) for share, value in terms]
    # Beside the pole a share is ill-conditioned; what the others leave over is not.
    pole = values.index(extreme)
    fitted[pole] = max(shares[pole], fitted[pole] + 1 - sum(fitted))
    return sum(share * math.log1p(tilt * value) for share, value in terms), fitted


def _moments(shares: Sequence[float]) -> tuple[float, float]:
    """The mean score and its standard deviation."""
    scores = _scores(shares)
    mean = sum(map(mul, shares, scores))
    return mean, math.sqrt(sum(map(mul, shares, [(score - mean) ** 2 for score in scores])))


def _scores(shares: Sequence[float]) -> tuple[float, ...]:
    return (0, 0.5, 1) if len(shares) == 3 else (0, 0.25, 0.5, 0.75, 1)

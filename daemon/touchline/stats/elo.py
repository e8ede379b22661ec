"""How much stronger one bot is than another, from the counts of their results."""

import math
from collections.abc import Sequence
from typing import NamedTuple

Z95 = 1.959963984540054  # standard deviations either side of a 95% interval
ELO_PER_LOGIT = 400 / math.log(10)
MOST_RESULTS = 10**100  # keeps every product of counts within a float's range


class Estimate(NamedTuple):
    """The figures for the first bot. One that the results leave undefined is None."""

    elo: float | None = None
    elo_err95: float | None = None
    nelo: float | None = None
    nelo_err95: float | None = None
    los_pct: float | None = None


class Bound(NamedTuple):
    elo: float
    is_lower: bool


def estimate(counts: Sequence[int]) -> Estimate:
    """Estimate from five counts (pairs scoring 0, ½, 1, 1½, 2) or three (losses, draws, wins)."""
    unit = nelo_per_deviation(counts)
    total = sum(counts)
    if not 0 < total <= MOST_RESULTS:
        return Estimate()

    # Sums of half points are whole numbers, so a variance of zero is exactly zero.
    best = len(counts) - 1
    scored = sum(halves * count for halves, count in enumerate(counts))
    squares = sum(halves**2 * count for halves, count in enumerate(counts))
    score = scored / (best * total)
    variance = (total * squares - scored**2) / (best * total) ** 2
    if variance == 0:
        return Estimate(elo=_elo(score))

    deviation = math.sqrt(variance)
    error = deviation / math.sqrt(total)
    # The deviation is an estimate too, and in a lopsided match its error is most of the doubt.
    lead = (score - 0.5) / deviation
    skew, kurtosis = (
        sum(n * ((halves / best - score) / deviation) ** power for halves, n in enumerate(counts))
        / total
        for power in (3, 4)
    )
    widening = max(0, 1 - lead * skew + lead**2 * (kurtosis - 1) / 4)
    low, high = _elo(score - Z95 * error), _elo(score + Z95 * error)
    return Estimate(
        elo=_elo(score),
        elo_err95=None if low is None or high is None else (high - low) / 2,
        nelo=unit * lead,
        nelo_err95=unit * Z95 * math.sqrt(widening / total),
        los_pct=50 * math.erfc((0.5 - score) / error / math.sqrt(2)),
    )


def bound(counts: Sequence[int]) -> Bound | None:
    """A one-sided 95% bound on the first bot's lead, for when `estimate` has no interval.

    It is Hoeffding's, which assumes nothing of the variance. After a sweep of n results it is the
    score that sweeps one time in twenty.
    """
    total, best = sum(counts), len(counts) - 1
    if not 0 < total <= MOST_RESULTS:
        return None
    scored = sum(halves * count for halves, count in enumerate(counts))
    is_ahead = 2 * scored >= best * total
    conceded = min(scored, best * total - scored) / (best * total)

    def surprise(truth: float) -> float:
        """How unlikely the results are if the leader really concedes this share."""
        own = conceded * math.log(conceded / truth) if conceded else 0
        return total * (own + (1 - conceded) * (math.log1p(-conceded) - math.log1p(-truth)))

    low, high = max(conceded, 1 / MOST_RESULTS), 1.0
    for _ in range(50):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if surprise(middle) < math.log(20) else (low, middle)
    lead = ELO_PER_LOGIT * math.log((1 - low) / low)
    return Bound(lead if is_ahead else -lead, is_lower=is_ahead)


def nelo_per_deviation(counts: Sequence[int]) -> float:
    """The normalized Elo of a mean score one standard deviation above ½, for such counts."""
    if len(counts) not in (3, 5) or min(counts) < 0:
        raise ValueError("expected three or five counts, none of them negative")
    games_per_result = len(counts) // 2
    return 2 * ELO_PER_LOGIT / math.sqrt(games_per_result)


def expected_score(elo: float) -> float:
    """The mean score of a bot that is `elo` stronger than its opponent."""
    odds = math.exp(-abs(elo) / ELO_PER_LOGIT)  # the weaker bot's, which cannot overflow
    return (odds if elo < 0 else 1) / (1 + odds)


def _elo(score: float) -> float | None:
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None

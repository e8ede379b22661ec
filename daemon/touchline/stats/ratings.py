"""Ratings for many bots at once: a Bradley-Terry fit with draws and a first-move term.

Black's expected score is logistic in (Black's rating - White's rating + first move). A draw
counts half a point, which keeps the ordinary Elo scale, and narrows the intervals.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .elo import ELO_PER_LOGIT, Z95

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float64]

Results = Mapping[tuple[Any, Any], Sequence[int]]

_FIRST_MOVE_PRECISION = (ELO_PER_LOGIT / 400) ** 2  # a normal prior of 0 ± 400 Elo
_MOST_STEPS = 100


@dataclass(frozen=True)
class Ratings:
    """Elo and the half-width of its 95% interval, by bot; None for a bot with no games."""

    elo: dict[Any, float | None]
    err95: dict[Any, float | None]
    first_move: float | None
    first_move_err95: float | None
    groups: list[list[Any]]  # bots linked by games; ratings compare only within one group


def fit(names: Sequence[Any], results: Results, anchor: tuple[Any, float] | None = None) -> Ratings:
    """Rate `names`, where `results[black, white]` is Black's wins, the draws and White's wins.

    Ratings are relative to the anchor in its group, and to the group's mean in any other. That
    mean is the anchor's rating, or 0. Games of bots that are not in `names` are left out.
    """
    elo: dict[str, float | None] = dict.fromkeys(names)
    err95 = elo.copy()
    played = {
        (black, white): counts
        for (black, white), counts in results.items()
        if black in elo and white in elo and black != white and any(counts)
    }
    if not played:
        return Ratings(elo, err95, None, None, [])

    groups = _groups(names, played)
    rated = [name for group in groups for name in group]
    logits, covariance = _Model(groups, played).solve()
    pinned, base = anchor or (None, 0.0)
    for group in groups:
        origin = rated.index(pinned) if pinned in group else None
        for name in group:
            bot = rated.index(name)
            logit, variance = logits[bot], covariance[bot, bot]
            if origin is not None:
                logit -= logits[origin]
                variance += covariance[origin, origin] - 2 * covariance[bot, origin]
            elo[name], err95[name] = base + ELO_PER_LOGIT * float(logit), _err95(variance)
    first_move = ELO_PER_LOGIT * float(logits[-1])
    return Ratings(elo, err95, first_move, _err95(covariance[-1, -1]), groups)


def _err95(variance: float) -> float:
    return Z95 * ELO_PER_LOGIT * math.sqrt(max(variance, 0))


def _groups(names: Sequence[str], meetings: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The connected sets of bots, in the order of `names`."""
    linked = {name: {name} for name in names}
    for one, other in meetings:
        if other not in linked[one]:
            merged = linked[one] | linked[other]
            linked.update(dict.fromkeys(merged, merged))
    groups: dict[frozenset[str], list[str]] = {}
    for name in names:
        groups.setdefault(frozenset(linked[name]), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


class _Model:
    """The games as tables indexed [black, white]. Its parameters: the bots, then the first move."""

    def __init__(self, groups: list[list[str]], results: Results) -> None:
        import numpy as np

        index = {name: i for i, name in enumerate(name for group in groups for name in group)}
        tables = np.zeros((3, len(index), len(index)))
        blacks = [index[black] for black, _ in results]
        whites = [index[white] for _, white in results]
        tables[:, blacks, whites] = np.array(list(results.values()), dtype=float).T
        wins, self.draws, _ = tables

        # The prior: about one more draw for each bot, shared among the opponents that it met.
        games = tables.sum(axis=0)
        by_bot = games.sum(axis=0) + games.sum(axis=1)
        imagined = games / np.minimum.outer(by_bot, by_bot)
        self.games = games + imagined
        self.points = wins + (self.draws + imagined) / 2

        # Games fix only differences. This term holds each group's mean at zero.
        label = np.repeat(range(len(groups)), [len(group) for group in groups])
        self.centring = np.pad(np.equal.outer(label, label), (0, 1)).astype(float)

    def solve(self) -> tuple[Array, Array]:
        """The likeliest parameters, in logits, and their covariance."""
        import numpy as np

        logits = np.zeros(len(self.centring))
        for _ in range(_MOST_STEPS):
            expected = (1 + np.tanh(_margins(logits) / 2)) / 2
            weights = self.games * expected * (1 - expected)
            inverse = _invert(_information(weights) + self.centring * weights.mean())
            surplus = self.points - self.games * expected
            gradient = np.append(
                surplus.sum(axis=1) - surplus.sum(axis=0),
                surplus.sum() - _FIRST_MOVE_PRECISION * logits[-1],
            )
            step = (inverse * gradient).sum(axis=1)
            reach = np.abs(_margins(step)[self.games > 0]).max()
            if reach < 1e-7:
                break
            logits += step * np.log1p(reach) / reach  # damped so, Newton's method cannot diverge

        noise = _information(weights * self._noise_left_by_draws(weights))
        return logits, np.einsum("ij,jk->ik", np.einsum("ij,jk->ik", inverse, noise), inverse)

    def _noise_left_by_draws(self, weights: Array) -> Array:
        """The variance of each cell's points, as a share of what it would be with no draws.

        Each draw takes ¼ from it. A cell with few games leans on the whole league's share.
        """
        calmed = self.draws / 4
        overall = calmed.sum() / weights.sum()
        lean = 2  # the weight of eight even games
        share: Array = 1 - (calmed + lean * overall) / (weights + lean)
        return share.clip(min=0.01)


def _margins(logits: Array) -> Array:
    """Black's advantage in each cell."""
    margins: Array = logits[:-1, None] - logits[None, :-1] + logits[-1]
    return margins


def _information(weights: Array) -> Array:
    """The information about the parameters, given the information about each cell's margin."""
    import numpy as np

    as_black, as_white = weights.sum(axis=1), weights.sum(axis=0)
    matrix = np.pad(np.diag(as_black + as_white) - weights - weights.T, (0, 1))
    matrix[-1, :-1] = matrix[:-1, -1] = as_black - as_white
    matrix[-1, -1] = weights.sum() + _FIRST_MOVE_PRECISION
    return matrix


def _invert(matrix: Array) -> Array:
    """Invert a positive definite matrix by Gauss-Jordan elimination.

    `numpy.linalg` would wake OpenBLAS's threads, which stall while bots have every core.
    """
    swept = matrix.copy()
    for i in range(len(swept)):
        pivot = swept[i, i]
        column = swept[:, i].copy()
        swept -= column[:, None] * (column / pivot)
        swept[i, :] = swept[:, i] = column / pivot
        swept[i, i] = -1 / pivot
    return -swept

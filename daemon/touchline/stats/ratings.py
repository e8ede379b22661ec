"""Ratings for many bots at once: a Bradley-Terry fit with draws and a first-move term.

Black's expected score is logistic in (Black's rating - White's rating + first move). A draw
counts half a point, which keeps the ordinary Elo scale, and narrows the intervals.

The prior is one imagined draw for each bot, shared among all the others of its group, in which
nobody has the first move. If it were shared among the opponents that a bot has met, or played with
the colours that it has had, a loss to a champion or with the worse colour would bring a flattering
draw with it, and raise the loser's rating.

For the same reason the first move does not count in the games of a bot that has had only one
colour. So a bot whose one game is a loss stands below the bot that beat it.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

from .elo import ELO_PER_LOGIT, Z95

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[np.float64]

Bot = TypeVar("Bot", bound=Hashable)

_FIRST_MOVE_PRECISION = (ELO_PER_LOGIT / 400) ** 2  # a normal prior of 0 ± 400 Elo
_MOST_STEPS = 100


@dataclass(frozen=True)
class Ratings(Generic[Bot]):
    """Elo and the half-width of its 95% interval, by bot; None for a bot with no games."""

    elo: dict[Bot, float | None]
    err95: dict[Bot, float | None]
    first_move: float | None
    first_move_err95: float | None
    groups: list[list[Bot]]  # bots linked by games; ratings compare only within one group


def fit(
    bots: Sequence[Bot],
    results: Mapping[tuple[Bot, Bot], Sequence[int]],
    anchor: tuple[Bot | None, float] | None = None,
) -> Ratings[Bot]:
    """Rate `bots`, where `results[black, white]` is Black's wins, the draws and White's wins.

    Ratings are relative to the anchor in its group, and to the group's mean in any other. That
    mean is the anchor's rating, or 0. Games of others than `bots` are left out.
    """
    elo: dict[Bot, float | None] = dict.fromkeys(bots)
    err95 = elo.copy()
    played = {
        (black, white): counts
        for (black, white), counts in results.items()
        if black in elo and white in elo and black != white and any(counts)
    }
    if not played:
        return Ratings(elo, err95, None, None, [])

    groups = _groups(bots, played)
    index = {bot: i for i, bot in enumerate(bot for group in groups for bot in group)}
    had_both = {black for black, _ in played} & {white for _, white in played}
    cells = [
        (index[black], index[white], black in had_both and white in had_both, *counts)
        for (black, white), counts in played.items()
    ]
    logits, covariance = _Model(list(map(len, groups)), cells).solve()
    pinned, base = anchor or (None, 0.0)
    for group in groups:
        origin = next((index[bot] for bot in group if bot == pinned), None)
        for bot in group:
            own = index[bot]
            logit, variance = logits[own], covariance[own, own]
            if origin is not None:
                logit -= logits[origin]
                variance += covariance[origin, origin] - 2 * covariance[own, origin]
            elo[bot], err95[bot] = base + ELO_PER_LOGIT * float(logit), _err95(variance)
    first_move = ELO_PER_LOGIT * float(logits[-1])
    return Ratings(elo, err95, first_move, _err95(covariance[-1, -1]), groups)


def _err95(variance: float) -> float:
    return Z95 * ELO_PER_LOGIT * math.sqrt(max(variance, 0))


def _groups(bots: Sequence[Bot], meetings: Iterable[tuple[Bot, Bot]]) -> list[list[Bot]]:
    """The connected sets of bots, in the order of `bots`."""
    linked = {bot: [bot] for bot in bots}
    for one, other in meetings:
        if linked[one] is not linked[other]:
            smaller, larger = sorted((linked[one], linked[other]), key=len)
            larger += smaller
            linked.update(dict.fromkeys(smaller, larger))
    groups: dict[Bot, list[Bot]] = {}
    for bot in bots:
        groups.setdefault(linked[bot][0], []).append(bot)
    return [group for group in groups.values() if len(group) > 1]


class _Model:
    """The likelihood of some games. Its parameters, in logits: the bots, then the first move.

    A cell is the games of one Black against one White: their indices, whether the first move
    counts, and then the wins, draws and losses.
    """

    def __init__(self, group_sizes: list[int], cells: Sequence[Sequence[int]]) -> None:
        import numpy as np

        _use_one_thread()
        black, white, sided, wins, self.draws, losses = np.array(cells, dtype=float).T
        self.black, self.white = black.astype(int), white.astype(int)
        self.has_first_move = sided.astype(bool)
        self.games = wins + self.draws + losses
        self.points = wins + self.draws / 2
        label = np.repeat(range(len(group_sizes)), group_sizes)
        self.together = np.equal.outer(label, label)
        self.imagined = self.together / (np.array(group_sizes)[label] - 1)
        np.fill_diagonal(self.imagined, 0)

    def solve(self) -> tuple[Array, Array]:
        """The likeliest parameters, by Newton's method, and their covariance."""
        import numpy as np

        logits = np.zeros(len(self.imagined) + 1)
        for _ in range(_MOST_STEPS):
            gradient, real, imagined = self._derivatives(logits)
            curvature = self._information(real, imagined)
            # Games fix only differences. This term holds each group's mean at zero.
            curvature[:-1, :-1] += self.together * (curvature.trace() / curvature.size)
            step = np.linalg.solve(curvature, gradient)
            reach = np.ptp(step[:-1]) + abs(step[-1])
            if reach < 1e-7:
                break
            logits += step * np.log1p(reach) / reach  # With this damping it cannot diverge.

        inverse = np.linalg.inv(curvature)
        in_cell, overall = self._noise_left_by_draws(real)
        return logits, inverse @ self._information(real * in_cell, imagined * overall) @ inverse

    def _derivatives(self, logits: Array) -> tuple[Array, Array, Array]:
        """The gradient, and the variance of the points in each real cell and each imagined one."""
        import numpy as np

        ratings, first_move = logits[:-1], logits[-1]
        # An edge is an expected score less a half.
        lead = ratings[self.black] - ratings[self.white] + first_move * self.has_first_move
        edge = np.tanh(lead / 2) / 2
        imagined_edge = np.tanh(np.subtract.outer(ratings, ratings) / 2) / 2
        surplus = self.points - self.games * (0.5 + edge)
        gradient = np.append(
            np.bincount(self.black, surplus, len(ratings))
            - np.bincount(self.white, surplus, len(ratings))
            - (self.imagined * imagined_edge).sum(axis=1),
            surplus[self.has_first_move].sum() - _FIRST_MOVE_PRECISION * first_move,
        )
        return gradient, self.games * (0.25 - edge**2), self.imagined * (0.25 - imagined_edge**2)

    def _information(self, real: Array, imagined: Array) -> Array:
        """The information about the parameters, given that about each cell's margin."""
        import numpy as np

        bots = len(imagined)
        matrix: Array = np.pad(-imagined, (0, 1))
        matrix[self.black, self.white] -= real
        matrix[self.white, self.black] -= real
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        sided = real * self.has_first_move
        as_black, as_white = (np.bincount(side, sided, bots) for side in (self.black, self.white))
        matrix[-1, :-1] = matrix[:-1, -1] = as_black - as_white
        matrix[-1, -1] = sided.sum() + _FIRST_MOVE_PRECISION
        return matrix

    def _noise_left_by_draws(self, real: Array) -> tuple[Array, float]:
        """The variance of points as a share of what it would be with no draws: by cell, and in all.

        Each draw takes ¼ from it. A cell with few games leans on the whole league's share.
        """
        calmed = self.draws / 4
        overall = calmed.sum() / (real.sum() + len(self.imagined) / 8)  # with the imagined games
        lean = 2  # the weight of eight even games
        share: Array = 1 - (calmed + lean * overall) / (real + lean)
        return share.clip(min=0.01), max(1 - overall, 0.01)


@cache
def _use_one_thread() -> None:
    """OpenBLAS's threads would take cores from the bots, and stall while the bots have them all."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # type: ignore[no-untyped-call]

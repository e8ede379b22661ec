"""Random games to the end, by players who know only not to waste their spare moves."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .position import BLACK, EMPTY, OPEN, WHITE, Position, act, count, in_sight, release

_NO_MOVE = -1


@njit(cache=True)
def play_out(position: Position, claims: NDArray[np.int8]) -> float:
    """Finish the game, and return Black's lead, whose sign always names the winner.

    Where `claims` is negative, it gets the colour that first contests that cell.
    """
    position.pooled = 0
    stale = True  # whether a cell outside the pool may have become worth contesting
    while position.turns_left > 0:
        mover, captives = position.mover, position.captives[position.mover]
        cell = _contest(position)
        if cell == _NO_MOVE and stale:
            _fill_pool(position)
            cell = _contest(position)
        stale = cell != _NO_MOVE
        if cell != _NO_MOVE:
            if claims[cell] < 0:
                claims[cell] = mover
            if position.captives[mover] > captives:
                _fill_pool(position)
        elif not _spend(position):
            return _lead_when_stuck(position)
    # Having no action loses even at the limit.
    lead = count(position)
    return lead if _spend(position) else _lead_when_stuck(position)


@njit(cache=True)
def _fill_pool(position: Position) -> None:
    pooled = 0
    for i in range(position.area):
        position.pool[pooled] = position.cells[i]
        pooled += position.at[position.cells[i]] >= EMPTY
    position.pooled = pooled


@njit(cache=True)
def _contest(position: Position) -> int:
    """Place on a random cell of the pool. Those that only one colour can use leave it unplayed."""
    pool, untried = position.pool, position.pooled
    while untried:
        i = int(np.random.random() * untried)
        untried -= 1
        cell: int = pool[i]
        pool[i], pool[untried] = pool[untried], cell
        sights = in_sight(position, cell)
        shared = sights & 1 << OPEN or (sights & 1 << BLACK and sights & 1 << WHITE)
        if shared and not act(position, cell):
            continue
        position.pooled -= 1
        pool[untried] = pool[position.pooled]
        if shared:
            return cell
    return _NO_MOVE


@njit(cache=True)
def _spend(position: Position) -> bool:
    """Make any action: a release, or else fill the interior, or at last a lifeline."""
    if release(position):
        return True
    for i in range(position.area):
        if position.at[position.cells[i]] >= EMPTY and act(position, position.cells[i]):
            return True
    return False


@njit(cache=True)
def _lead_when_stuck(position: Position) -> float:
    lead = count(position)
    return min(lead, -0.5) if position.mover == BLACK else max(lead, 0.5)

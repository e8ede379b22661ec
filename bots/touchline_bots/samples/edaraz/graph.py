"""A position as the network reads it: a row for each cell, with its features and its links.

Row 0 stands for the wall, and row i + 1 for `position.cells[i]`. A feature is the number of a row
in the network's table. Features are the same under rotation and reflection, and know the stones
as the mover's and the other's, not by colour.

A *chain* is stones joined by touching, and a *group* is stones joined by sight. A group's
*liberties* are the empty edge cells that it sees, and an *eye* is one that no enemy can play on.
"""

from itertools import accumulate, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiler import as_int, compiled, inner
from .position import BLACK, EMPTY, OPEN, SLOTS, STEPS, STRIDE, WHITE, Position, in_sight

Graph: TypeAlias = NDArray[np.int32]

# The columns. A chain is known by the first of its rows, and an empty cell is a chain of its own.
FEATURES = 8
TOUCHED = FEATURES  # and five more: the adjacent cells
SEEN = TOUCHED + 6  # and five more: the chains at which the lines of sight end
CHAIN = SEEN + 6
COLUMNS = CHAIN + 1

# What a cell holds, to the network, by the mover and the content.
_OURS, _THEIRS, _VACANT, _WALL = range(4)
_KINDS = np.array([[_OURS, _THEIRS, _VACANT, _VACANT, _WALL]] * 2)
_KINDS[WHITE, :2] = _THEIRS, _OURS


def _ring_classes() -> NDArray[np.int64]:
    """For the kinds in the six directions, as digits in base 4, a number that turning keeps."""
    rings = np.array(list(product(range(4), repeat=6)))[:, _CLOCKWISE]
    images = [np.roll(ring, turn, 1) for ring in (rings, rings[:, ::-1]) for turn in range(6)]
    least = np.min(np.array(images) @ 4 ** np.arange(6), axis=0)
    walls = rings == _WALL
    on_a_board = np.isin(walls.sum(1), (0, 2, 3)) & ((walls != np.roll(walls, 1, 1)).sum(1) <= 2)
    return np.unique(least * on_a_board, return_inverse=True)[1]


def _distances() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """By the difference of two cells: a grade from 0 to 3 along a line, and steps up to 3."""
    along, steps = np.full(SLOTS, 3), np.full(SLOTS, 3)
    for length, grade in enumerate((0, 1, 2, 2), 1):
        along[length * np.abs(STEPS)] = grade
    for x, y in product(range(-2, 3), repeat=2):
        steps[abs(x * STRIDE + y)] = min(3, max(abs(x), abs(y), abs(x - y)))
    return along, steps


_CLOCKWISE = [0, 4, 2, 1, 5, 3]  # the directions of STEPS
_RING = _ring_classes()
_LENGTH, _DISTANCE = _distances()
_SIZE = np.searchsorted([1, 2, 4, 8], np.arange(SLOTS))  # a chain's, graded from 0 to 4
_RINGS, _ENDS = int(_RING.max()) + 1, 4 * _WALL + 1

# Where each family of features starts in the table. Feature 0 is "none".
_SEEN_RING, _TOUCHED_RING, _AXIS, _PLACE, _GROUP, _CHAIN, TABLE_ROWS = accumulate(
    [1, _RINGS * 3, _RINGS * 3, _ENDS * (_ENDS + 1) // 2 * 3, 6 * 4 * 3, 6 * 2 * 2, 7 * 5 * 2]
)

# What `describe` works out for each cell, in its scratch space.
ROW, _CHAIN_OF, _GROUP_OF, _STONES, _LIFELINES, _LIBERTIES, _EYE, _LAST_LIBERTY = range(8)


def new_scratch() -> NDArray[np.int32]:
    return np.zeros((SLOTS, 8), np.int32)


@compiled
def describe(position: Position, scratch: NDArray[np.int32], graph: Graph) -> None:
    """Fill in the rows of the cells."""
    _survey(position, scratch)
    kinds = _KINDS[position.mover]
    for i in range(position.area):
        cell, row = as_int(position.cells[i]), i + 1
        kind = kinds[position.at[cell]]
        seen_ring = touched_ring = end = 0
        for direction in range(6):
            seen, touched = as_int(position.sight[cell, direction]), cell + STEPS[direction]
            seen_kind, touched_kind = kinds[position.at[seen]], kinds[position.at[touched]]
            seen_ring, touched_ring = 4 * seen_ring + seen_kind, 4 * touched_ring + touched_kind
            graph[row, TOUCHED + direction] = scratch[touched, ROW] * (touched_kind != _WALL)
            graph[row, SEEN + direction] = scratch[seen, _CHAIN_OF] * (seen_kind != _WALL)
            opposite, end = end, 4 * seen_kind + _LENGTH[abs(seen - cell)]
            if direction % 2:
                low, high = min(end, opposite), max(end, opposite)
                graph[row, direction // 2] = _AXIS + (high * (high + 1) // 2 + low) * 3 + kind
        graph[row, 3] = _SEEN_RING + _RING[seen_ring] * 3 + kind
        graph[row, 4] = _TOUCHED_RING + _RING[touched_ring] * 3 + kind
        from_last = _DISTANCE[abs(cell - position.last)]
        graph[row, 5] = _PLACE + (min(position.depth[cell], 5) * 4 + from_last) * 3 + kind
        graph[row, 6] = graph[row, 7] = 0
        graph[row, CHAIN] = scratch[cell, _CHAIN_OF]
        if kind != _VACANT:
            group = position.cells[scratch[cell, _GROUP_OF] - 1]
            chain = position.cells[scratch[cell, _CHAIN_OF] - 1]
            liberties = min(scratch[group, _LIBERTIES], 6) - 1
            lifelines = min(scratch[chain, _LIFELINES], 7) - 1
            graph[row, 6] = _GROUP + (liberties * 2 + scratch[group, _EYE]) * 2 + kind
            graph[row, 7] = _CHAIN + (lifelines * 5 + _SIZE[scratch[chain, _STONES]]) * 2 + kind


@inner
def _survey(position: Position, scratch: NDArray[np.int32]) -> None:
    """Find the chains and the groups, and keep the figures of each at its first cell."""
    at, cells = position.at, position.cells
    for i in range(position.area):
        for column in range(scratch.shape[1]):
            scratch[cells[i], column] = 0
        scratch[cells[i], ROW] = i + 1
    for i in range(position.area):
        for column in range(_CHAIN_OF, _GROUP_OF + 1):
            if scratch[cells[i], column]:
                continue
            scratch[cells[i], column] = i + 1
            position.group[0] = cells[i]
            done, size = 0, as_int(at[cells[i]] < EMPTY)
            while done < size:
                member = position.group[done]
                for direction in range(6):
                    other = as_int(position.sight[member, direction])
                    joined = (column == _GROUP_OF) | (other == member + STEPS[direction])
                    new = joined & (at[other] == at[member]) & (scratch[other, column] == 0)
                    scratch[other, column] += new * (i + 1)
                    position.group[size] = other
                    size += new
                done += 1

    for i in range(position.area):
        cell = as_int(cells[i])
        if at[cell] < EMPTY:
            chain, lifelines = scratch[cell, _CHAIN_OF], 0
            for direction in range(6):
                other = position.sight[cell, direction]
                friend = (at[other] == at[cell]) & (scratch[other, _CHAIN_OF] != chain)
                lifelines += friend | (at[other] == OPEN)
            scratch[cells[chain - 1], _STONES] += 1
            scratch[cells[chain - 1], _LIFELINES] += lifelines
        elif at[cell] == OPEN:
            sights = in_sight(position, cell) & (1 << BLACK | 1 << WHITE | 1 << OPEN)
            for direction in range(6):
                other = position.sight[cell, direction]
                if at[other] < EMPTY:
                    group = cells[scratch[other, _GROUP_OF] - 1]
                    scratch[group, _LIBERTIES] += scratch[group, _LAST_LIBERTY] != cell
                    scratch[group, _LAST_LIBERTY] = cell
                    scratch[group, _EYE] |= sights == 1 << at[other]

"""The rules of Edaraz once more, compiled. Only repetition is left to the referee.

A position is one numpy record: it copies in one step, and compiled functions hand it on without
the reference counting that separate arrays would cost. A cell is an index into a board with a wall
around it. Every cell knows where its six lines of sight end, so looking costs no walk.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.games import Edaraz

from ..compiler import compiled, inner

# What a cell holds. An empty edge cell is OPEN, so a line of sight runs exactly while it is EMPTY.
BLACK, WHITE, EMPTY, OPEN, WALL = range(5)
RELEASE = 0  # as a move; no cell has this number

STRIDE = 26  # the widest board and a wall
SLOTS = STRIDE * (STRIDE + 2)
STEPS = np.array([1, -1, STRIDE, -STRIDE, STRIDE + 1, -STRIDE - 1])  # `^ 1` turns round

_NO_LIMIT = 1 << 40

Position: TypeAlias = Any  # a record of POSITION
POSITION = np.dtype(
    [
        ("mover", np.int64),
        ("captives", np.int64, 2),  # by captor
        ("turns_left", np.int64),
        ("handicap_left", np.int64),  # stones still to place
        ("lenient", np.bool_),  # lifeline=before
        ("last", np.int64),  # the move that led here
        ("area", np.int64),
        ("cells", np.uint16, SLOTS),  # the first `area` of these
        ("depth", np.uint8, SLOTS),  # steps from the edge
        ("bare", np.uint8, SLOTS),  # the board without stones
        ("at", np.uint8, SLOTS),
        ("sight", np.uint16, (SLOTS, 6)),  # the first cell in each direction that is not EMPTY
        # Scratch space. A search has visited the cells whose mark is its stamp.
        ("stamp", np.uint32),
        ("marks", np.uint32, SLOTS),
        ("group", np.uint16, SLOTS),
        ("taken", np.uint16, SLOTS),
    ],
    align=True,
)


@cache
def number(move: str) -> int:
    """A cell's name or `release`, as the compiled code knows it."""
    if move == "release":
        return RELEASE
    return (ord(move[0]) - ord("a") + 1) * STRIDE + int(move[1:])


def name(move: int) -> str:
    """The inverse of `number`."""
    column, row = divmod(move, STRIDE)
    return "release" if move == RELEASE else f"{chr(ord('a') + column - 1)}{row}"


def position_of(game: Edaraz) -> Position:
    """The position of a game in which a placement or a release is due."""
    position: Position = np.zeros(1, POSITION)[0]
    cells, bare, at = _numbers(game.cells), position["bare"], position["at"]
    bare[:] = WALL
    bare[cells] = EMPTY
    bare[_numbers(game.edge_cells)] = OPEN
    position["area"] = len(cells)
    position["cells"][: len(cells)] = cells
    x, y = np.array(np.divmod(cells, STRIDE)) - game.size
    position["depth"][cells] = game.size - 1 - np.abs([x, y, x - y]).max(axis=0)

    at[:] = bare
    at[_numbers(game.stones("black"))] = BLACK
    at[_numbers(game.stones("white"))] = WHITE
    ends = cells[:, np.newaxis] + STEPS
    while (clear := at[ends] == EMPTY).any():
        ends += clear * STEPS
    position["sight"][cells] = ends

    position["mover"] = game.turn % 2
    position["captives"] = game.prison["white"], game.prison["black"]
    position["lenient"] = game.rules["lifeline"] == "before"
    position["turns_left"] = (int(game.rules["limit"]) or _NO_LIMIT) - game.turn
    moves = (entry.partition(" ")[2] for entry in reversed(game.history))
    position["last"] = number(next(filter(game.is_plain, moves), "release"))
    if game.phase == "handicap":
        position["handicap_left"] = int(game.rules["handicap"]) - len(game.stones("black"))
    return position


def _numbers(cells: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(number, cells), np.int64)


@compiled
def act(position: Position, move: int) -> None:
    """Make a legal move."""
    position.last = move
    if move == RELEASE:
        position.captives[position.mover] -= 1
    else:
        _set(position, move, position.mover)
        position.captives[position.mover] += _capture(position, move)
    if position.handicap_left > 1:
        position.handicap_left -= 1
    else:
        position.mover ^= 1
        position.turns_left -= 1


@compiled
def can_place(position: Position, cell: int) -> bool:
    stone, bare = position.mover, position.at[cell]
    sights = in_sight(position, cell)
    if bare < EMPTY or not sights & (1 << OPEN | 1 << stone):
        return False
    if bare == EMPTY or sights & 1 << OPEN:
        return True

    # On the edge, the friends in sight may have lived by this very cell.
    _set(position, cell, stone)
    lives = _dead_group(position, cell) == 0
    if position.lenient and not lives:
        taken = _capture(position, cell)
        lives = _dead_group(position, cell) == 0
        for i in range(taken):
            _set(position, position.taken[i], stone ^ 1)
    _set(position, cell, bare)
    return lives


@compiled
def would_take(position: Position, cell: int) -> int:
    """List in `taken` the stones that a legal placement would capture, and count them."""
    stone, bare = position.mover, position.at[cell]
    if not in_sight(position, cell) & 1 << (stone ^ 1):
        return 0
    _set(position, cell, stone)
    taken = _capture(position, cell)
    for i in range(taken):
        _set(position, position.taken[i], stone ^ 1)
    _set(position, cell, bare)
    return taken


@inner
def in_sight(position: Position, cell: int) -> int:
    """What a cell sees, as a bit for each of BLACK, WHITE, OPEN and WALL."""
    sights = 0
    for direction in range(6):
        sights |= 1 << position.at[position.sight[cell, direction]]
    return sights


@inner
def _set(position: Position, cell: int, content: int) -> None:
    """Put a stone on a cell or lift it, and mend the lines of sight that cross the cell."""
    position.at[cell] = content
    if position.bare[cell] == OPEN:
        return  # they end here either way
    for direction in range(6):
        back = direction ^ 1
        end = position.sight[cell, back] if content == EMPTY else cell
        other = cell
        while other != position.sight[cell, direction]:
            other += STEPS[direction]
            position.sight[other, back] = end


@inner
def _capture(position: Position, cell: int) -> int:
    """Lift the enemies that a new stone has killed, list them in `taken`, and count them."""
    stone, before, taken = position.at[cell], position.stamp, 0
    for direction in range(6):
        other = position.sight[cell, direction]
        behind = position.at[position.sight[cell, direction ^ 1]]
        # Through an interior cell, an enemy that saw a friend of the new stone saw nothing of use.
        cut_off = (position.at[other] == stone ^ 1) & (
            (behind != stone) | (position.bare[cell] == OPEN)
        )
        if cut_off and position.marks[other] <= before:
            for i in range(_dead_group(position, other)):
                position.taken[taken] = position.group[i]
                taken += 1
    for i in range(taken):
        _set(position, position.taken[i], position.bare[position.taken[i]])
    return taken


@inner
def _dead_group(position: Position, cell: int) -> int:
    """List in `group` a stone and the friends that it leans on. Their number, or 0 if they live."""
    position.stamp += 1
    position.marks[cell] = stamp = position.stamp
    position.group[0] = cell
    stone, done, size = position.at[cell], 0, 1
    while done < size:
        member, alive = position.group[done], False
        # Without branches, which the processor could not foresee.
        for direction in range(6):
            other = position.sight[member, direction]
            alive |= position.at[other] == OPEN
            new = (position.at[other] == stone) & (position.marks[other] != stamp)
            position.marks[other] = stamp
            position.group[size] = other
            size += new
        if alive:
            return 0
        done += 1
    return size


@compiled
def count(position: Position) -> float:
    """Black's count less White's, once a turn is complete."""
    lead = position.captives[BLACK] - position.captives[WHITE]
    position.stamp += 1
    for i in range(position.area):
        cell = position.cells[i]
        if position.at[cell] < EMPTY or position.marks[cell] == position.stamp:
            continue
        position.marks[cell] = position.stamp
        position.group[0] = cell
        borders, done, size = 0, 0, 1
        while done < size:
            for direction in range(6):
                other = position.group[done] + STEPS[direction]
                if position.at[other] < EMPTY:
                    borders |= 1 << position.at[other]
                elif position.at[other] != WALL and position.marks[other] != position.stamp:
                    position.marks[other] = position.stamp
                    position.group[size] = other
                    size += 1
            done += 1
        if borders == 1 << BLACK:
            lead += size
        elif borders == 1 << WHITE:
            lead -= size
    return float(lead + (0.5 if position.mover == WHITE else -0.5))

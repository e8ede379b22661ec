"""Belt's board as compiled code holds it: one numpy record, in which a piece is an index.

Coordinates are whole thousandths, as the referee's are, so the floating-point tests are exact.
"""

from typing import Any, TypeAlias

import numpy as np

from touchline.games.belt.geometry import DIAMETER, GREY_RANGE, RADIUS, RANGE

from ..compiler import inner

BLACK, WHITE, OFF = range(3)  # a piece's colour; OFF is in the supply, or in hand
NOBODY = -1  # in place of a piece
NOWHERE = -1e6  # both coordinates of a piece that is off the board
REACH = RANGE + DIAMETER  # A piece farther away cannot even block a place in range.

# How safe a piece is. The first four kinds are *exposed*: the enemy can take them in one turn.
# A member of a group is *loose* with under two links to the others, and *stranded* with none.
BELTED = 0
LIFT_CLOSES = 1  # The enemy need only lift its own loose member.
PUT_CLOSES = 2
SHIFT_CLOSES = 3  # The enemy must move its own stranded member to the right place.
NO_ROOM = 4  # One more piece would close the belt, if there were a place for it.
HELD_BY_ENEMY = 5  # One member is stranded, and it is the enemy's.
HELD = 6  # It is a friend, or grey.
HELD_TWICE = 7
TWO_APART = 8  # The group has two members, out of each other's range.
ONE_MEMBER = 9
ALONE = 10
KINDS = 11

_PIECES = 700
_MOST_NEAR = 48  # more than fit within REACH
_MOST_MEMBERS = 24  # and within range

# A piece's kind, and for an exposed one the relocation that belts it.
_DANGER = [("kind", np.int64), ("lift", np.int64), ("x", np.float64), ("y", np.float64)]
DANGER = np.dtype([("piece", np.int64), *_DANGER])

Board: TypeAlias = Any  # a record of BOARD
BOARD = np.dtype(
    [
        ("side", np.float64),
        ("pieces", np.int64),
        ("recolor", np.int64),
        ("mover", np.int64),
        ("turns_left", np.int64),
        ("counts", np.int64, 3),  # by colour
        ("tally", np.int64, (2, KINDS)),  # by colour and kind
        ("x", np.float64, _PIECES),
        ("y", np.float64, _PIECES),
        ("colour", np.int8, _PIECES),
        ("danger", DANGER, _PIECES),
        ("near_count", np.int16, _PIECES),
        ("near", np.int16, (_PIECES, _MOST_NEAR)),  # the pieces within REACH
        # The dangers as they were before the changes of this turn, to undo those by.
        ("trail_length", np.int64),
        ("trail", DANGER, 4 * _MOST_NEAR),
        # Scratch space: the group in hand, with each member's links as bits, and some circles.
        ("size", np.int64),
        ("members", np.int64, _MOST_MEMBERS),
        ("links", np.int64, _MOST_MEMBERS),
        ("circles", np.float64, (2 * _MOST_NEAR, 3)),
    ],
    align=True,
)


@inner
def is_within(board: Board, piece: int, x: float, y: float, distance: float) -> bool:
    dx, dy = board.x[piece] - x, board.y[piece] - y
    return bool(dx * dx + dy * dy < distance * distance)


@inner
def is_on_board(board: Board, x: float, y: float) -> bool:
    return bool(min(x, y, board.side - x, board.side - y) >= RADIUS)


@inner
def touches_grey(board: Board, x: float, y: float) -> bool:
    return bool(min(x, y, board.side - x, board.side - y) < GREY_RANGE)


@inner
def is_free(board: Board, x: float, y: float) -> bool:
    if not is_on_board(board, x, y):
        return False
    overlaps = 0
    for piece in range(board.pieces):
        overlaps += is_within(board, piece, x, y, float(DIAMETER))
    return overlaps == 0


@inner
def attach(board: Board, piece: int, colour: int, x: float, y: float) -> None:
    """Put a piece on the board, and leave everyone's danger as it was."""
    count = 0
    for other in range(board.pieces):
        board.near[piece, count] = other
        count += is_within(board, other, x, y, float(REACH))
    for i in range(count):
        other = board.near[piece, i]
        board.near[other, board.near_count[other]] = piece
        board.near_count[other] += 1
    board.near_count[piece] = count
    board.x[piece], board.y[piece], board.colour[piece] = x, y, colour
    board.counts[OFF] -= 1
    board.counts[colour] += 1
    board.tally[colour, board.danger[piece].kind] += 1


@inner
def detach(board: Board, piece: int) -> None:
    """The inverse of `attach`. The piece keeps its list of those that were near."""
    for i in range(board.near_count[piece]):
        other = board.near[piece, i]
        board.near_count[other] -= 1
        last = index = board.near_count[other]
        while board.near[other, index] != piece:
            index -= 1
        board.near[other, index] = board.near[other, last]
    board.counts[OFF] += 1
    board.counts[board.colour[piece]] -= 1
    board.tally[board.colour[piece], board.danger[piece].kind] -= 1
    board.x[piece], board.y[piece], board.colour[piece] = NOWHERE, NOWHERE, OFF

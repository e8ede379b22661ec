"""Lifting and putting pieces, with every piece's danger kept up to date, and what that is worth."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.games import Belt
from touchline.games.belt.geometry import DIAMETER, RANGE, parse_point

from ..compiler import as_int, compiled, inner
from .board import (
    ALONE,
    BELTED,
    BLACK,
    BOARD,
    KINDS,
    NO_ROOM,
    NOWHERE,
    OFF,
    WHITE,
    Board,
    attach,
    detach,
    is_within,
)
from .danger import assess

Floats: TypeAlias = NDArray[np.float64]

WON = 10_000.0
_NO_LIMIT = 1 << 40
_PER_COLOUR = KINDS + 7
FEATURES = 2 * _PER_COLOUR + 3


def board_of(game: Belt) -> Board:
    board: Board = np.zeros(1, BOARD)[0]
    board["side"], board["pieces"] = game.size * DIAMETER, game.rules["pieces"]
    board["recolor"], board["mover"] = game.rules["recolor"] == "on", game.turn % 2
    board["turns_left"] = (int(game.rules["limit"]) or _NO_LIMIT) - game.turn
    board["x"], board["y"], board["colour"] = NOWHERE, NOWHERE, OFF
    board["counts"][OFF] = board["pieces"]
    pieces = [
        (colour, *parse_point(piece))
        for colour, name in ((BLACK, "black"), (WHITE, "white"))
        for piece in game.pieces(name)
    ]
    _lay_out(board, np.array(pieces, np.int64).reshape(-1, 3))
    return board


@compiled
def _lay_out(board: Board, pieces: NDArray[np.int64]) -> None:
    for piece in range(len(pieces)):
        attach(board, piece, pieces[piece, 0], float(pieces[piece, 1]), float(pieces[piece, 2]))
    for piece in range(len(pieces)):
        _reassess(board, piece)
        board.trail_length = 0


@inner
def lift(board: Board, piece: int) -> None:
    x, y = board.x[piece], board.y[piece]
    detach(board, piece)
    for i in range(board.near_count[piece]):
        other = as_int(board.near[piece, i])
        danger = board.danger[other]
        made_room = danger.kind == NO_ROOM or (danger.kind < NO_ROOM and danger.lift == piece)
        if made_room or is_within(board, other, x, y, float(RANGE)):
            _reassess(board, other)


@inner
def put(board: Board, piece: int, colour: int, x: float, y: float) -> None:
    attach(board, piece, colour, x, y)
    for i in range(-1, board.near_count[piece]):
        other = piece if i < 0 else as_int(board.near[piece, i])
        danger = board.danger[other]
        blocked = danger.kind < NO_ROOM and is_within(
            board, piece, danger.x, danger.y, float(DIAMETER)
        )
        if blocked or is_within(board, other, x, y, float(RANGE)):
            _reassess(board, other)


@inner
def _reassess(board: Board, piece: int) -> None:
    board.danger[piece].piece = piece
    board.trail[board.trail_length] = board.danger[piece]
    board.trail_length += 1
    board.tally[board.colour[piece], board.danger[piece].kind] -= 1
    board.danger[piece].kind = kind = assess(board, piece)
    board.tally[board.colour[piece], kind] += 1


@inner
def restore_dangers(board: Board, trail_length: int) -> None:
    """Undo what one `lift` or `put` did to the dangers."""
    while board.trail_length > trail_length:
        board.trail_length -= 1
        earlier = board.trail[board.trail_length]
        board.tally[board.colour[earlier.piece], board.danger[earlier.piece].kind] -= 1
        board.tally[board.colour[earlier.piece], earlier.kind] += 1
        board.danger[earlier.piece] = earlier


@compiled
def worth(board: Board, weights: Floats, features: Floats) -> float:
    """Once the mover has had its turn: its lead, and what `weights` expect to come on top."""
    mover, enemy = board.mover, board.mover ^ 1
    if not (board.counts[OFF] or board.counts[enemy] or board.tally[mover, BELTED]):
        return WON
    for side in range(2):
        colour, first, exposed = mover ^ side, side * _PER_COLOUR, 0
        for kind in range(ALONE + 1):
            features[first + kind] = board.tally[colour, kind]
            exposed += board.tally[colour, kind] * (kind < NO_ROOM)
        # A turn takes two pieces at most, so the first few in danger matter more than the rest.
        for least in range(3):
            features[first + KINDS + least] = board.tally[colour, BELTED] > least
            features[first + KINDS + 3 + least] = exposed > least
        features[first + KINDS + 6] = np.sqrt(exposed)
    features[-3], features[-2], features[-1] = board.counts[OFF] > 0, board.counts[OFF] > 1, 1

    value = float(board.counts[mover] - board.counts[enemy])
    if board.turns_left > 1:
        for i in range(FEATURES):
            value += weights[i] * features[i]
    return value

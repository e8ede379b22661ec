"""Hill climbing on a whole turn.

A turn is four steps: lift, put, lift, put. Each trial changes one step at random, mends the later
ones if they have become illegal, and stays if the turn is no worse. Steps that are far apart hardly
affect each other, so what is good about the other three is kept.
"""

from typing import Any, TypeAlias

import numpy as np

from touchline.games.belt.geometry import DIAMETER, RADIUS, RANGE

from ..compiler import as_int, compiled, inner
from .board import (
    BELTED,
    KINDS,
    NO_ROOM,
    NOBODY,
    NOWHERE,
    OFF,
    Board,
    attach,
    detach,
    is_free,
)
from .position import FEATURES, Floats, lift, put, restore_dangers, worth

Turn: TypeAlias = Any  # a record of TURN
# Each field has both relocations. A piece goes to the supply if its `x` is NOWHERE.
TURN = np.dtype(
    [
        ("value", np.float64),
        ("piece", np.int64, 2),
        ("x", np.float64, 2),
        ("y", np.float64, 2),
        # Filled in as the steps are made, to undo them by.
        ("colour", np.int64, 2),
        ("from_x", np.float64, 2),
        ("from_y", np.float64, 2),
        ("trail_length", np.int64, 4),
    ]
)

_STEPS = 4
TRIALS = (3, 6, 2, 16)  # of each step, before the climb goes on to the next
_ATTEMPTS = 12  # at finding a free place


def new_turn() -> Turn:
    turn: Turn = np.zeros(1, TURN)[0]
    turn["value"], turn["piece"], turn["x"], turn["y"] = -np.inf, NOBODY, NOWHERE, NOWHERE
    return turn


@compiled
def climb(board: Board, best: Turn, weights: Floats, rounds: int, seed: int) -> None:
    """Improve a turn, and leave the board as it was. With no value yet, it need not be legal."""
    np.random.seed(seed)
    trial, features = np.empty(1, TURN)[0], np.empty(FEATURES)
    enemy = board.mover ^ 1
    if best.value == -np.inf:
        for step in range(_STEPS):
            _make(board, best, step)
        best.value = worth(board, weights, features)
        for step in range(_STEPS - 1, -1, -1):
            _unmake(board, best, step)
    for _ in range(rounds):
        for first in range(_STEPS):
            for _ in range(TRIALS[first]):
                _copy(best, trial)
                for step in range(first, _STEPS):
                    if step == first:
                        _vary(board, trial, step)
                    elif step == 2 and trial.colour[1] != enemy and board.tally[enemy, BELTED]:
                        trial.piece[1] = _some_source(board)  # The change has belted something.
                    _make(board, trial, step)
                trial.value = worth(board, weights, features)
                for step in range(_STEPS - 1, first - 1, -1):
                    _unmake(board, trial, step)
                if trial.value >= best.value:
                    _copy(trial, best)
            _make(board, best, first)
        for step in range(_STEPS - 1, -1, -1):
            _unmake(board, best, step)


@compiled
def make_turn(board: Board, turn: Turn) -> None:
    """Make the four steps. The mover stays the same."""
    for step in range(_STEPS):
        _make(board, turn, step)
    board.trail_length = 0


@inner
def _copy(source: Turn, target: Turn) -> None:
    target.value = source.value
    for i in range(2):
        target.piece[i], target.x[i], target.y[i] = source.piece[i], source.x[i], source.y[i]
        target.colour[i] = source.colour[i]
        target.from_x[i], target.from_y[i] = source.from_x[i], source.from_y[i]
    for step in range(_STEPS):
        target.trail_length[step] = source.trail_length[step]


@inner
def _make(board: Board, turn: Turn, step: int) -> None:
    """Make a step, or another in its place if it is illegal."""
    i, piece = step // 2, turn.piece[step // 2]
    turn.trail_length[step] = board.trail_length
    if step % 2 == 0:
        if not _may_take(board, piece):
            turn.piece[i] = piece = _some_source(board)
        turn.colour[i] = board.colour[piece]
        turn.from_x[i], turn.from_y[i] = board.x[piece], board.y[piece]
        if board.colour[piece] != OFF:
            lift(board, piece)
    elif turn.colour[i] == board.mover ^ 1 and not board.recolor:
        turn.x[i] = turn.y[i] = NOWHERE
    else:
        if not is_free(board, turn.x[i], turn.y[i]):
            _find_place(board, turn, i)
        if turn.x[i] != NOWHERE:
            put(board, piece, board.mover, turn.x[i], turn.y[i])


@inner
def _unmake(board: Board, turn: Turn, step: int) -> None:
    i = step // 2
    restore_dangers(board, turn.trail_length[step])
    if step % 2 and turn.x[i] != NOWHERE:
        detach(board, turn.piece[i])
    elif step % 2 == 0 and turn.colour[i] != OFF:
        attach(board, turn.piece[i], turn.colour[i], turn.from_x[i], turn.from_y[i])


@inner
def _may_take(board: Board, piece: int) -> bool:
    return piece != NOBODY and bool(
        board.colour[piece] != board.mover ^ 1 or board.danger[piece].kind == BELTED
    )


@inner
def _vary(board: Board, turn: Turn, step: int) -> None:
    i = step // 2
    if step % 2:
        _find_place(board, turn, i)
        return
    turn.piece[i] = _some_source(board)
    victim = _some_piece(board, board.mover ^ 1, as_int(NO_ROOM))
    if victim != NOBODY and np.random.random() < 0.3:
        # Some belts close only if the right piece goes to the right place.
        danger = board.danger[victim]
        if danger.kind != BELTED and danger.lift != NOBODY:
            turn.piece[i] = danger.lift
        if danger.kind != BELTED and danger.x != NOWHERE:
            turn.x[i], turn.y[i] = danger.x, danger.y


@inner
def _some_source(board: Board) -> int:
    """A piece that the mover may take, most likely one that it gains by."""
    luck = np.random.random()
    prey = _some_piece(board, board.mover ^ 1, as_int(BELTED + 1))
    if prey != NOBODY and luck < 0.8:
        return prey
    if board.counts[OFF] and (luck < 0.9 or not board.counts[board.mover]):
        piece = board.pieces - 1
        while board.colour[piece] != OFF:
            piece -= 1
        return int(piece)
    luck = np.random.random()
    piece = _some_piece(board, board.mover, BELTED + 1 if luck < 0.2 else NO_ROOM)
    if piece == NOBODY or luck > 0.6:
        piece = _some_piece(board, board.mover, as_int(KINDS))
    return prey if piece == NOBODY else piece


@inner
def _some_piece(board: Board, colour: int, below: int) -> int:
    """A random piece of this colour and a kind below this one, or NOBODY."""
    count = 0
    for kind in range(below):
        count += board.tally[colour, kind]
    if not count:
        return NOBODY
    piece, to_skip = -1, int(np.random.random() * count)
    while to_skip >= 0:
        piece += 1
        to_skip -= (board.colour[piece] == colour) & (board.danger[piece].kind < below)
    return piece


@inner
def _find_place(board: Board, turn: Turn, i: int) -> None:
    """Choose a free place for a relocation. With none to be found, the piece goes back."""
    luck, enemy = np.random.random(), board.mover ^ 1
    # Around what, and how far from it: the place so far, a closing place, a piece, or anywhere.
    x, y, nearest, farthest = turn.x[i], turn.y[i], 0.0, 100.0 + 4000 * luck
    if luck > 0.85:
        x = NOWHERE
    elif luck > 0.2:
        attack = luck < (0.4 if i else 0.65)
        piece = _some_piece(board, enemy if attack else board.mover, as_int(NO_ROOM))
        if piece == NOBODY or luck > 0.65:
            attack, piece = False, _some_piece(board, enemy, as_int(KINDS))
        if piece != NOBODY:
            x, y, nearest, farthest = board.x[piece], board.y[piece], DIAMETER, RANGE
            danger = board.danger[piece]
            if attack and danger.kind != BELTED and danger.x != NOWHERE:
                x, y, nearest, farthest = danger.x, danger.y, 0.0, 1000 * np.random.random() ** 2

    for attempt in range(2 * _ATTEMPTS):
        if x == NOWHERE or attempt >= _ATTEMPTS:
            turn.x[i] = np.rint(RADIUS + np.random.random() * (board.side - DIAMETER))
            turn.y[i] = np.rint(RADIUS + np.random.random() * (board.side - DIAMETER))
        else:
            distance = nearest + (farthest - nearest) * np.sqrt(np.random.random())
            angle = 2 * np.pi * np.random.random()
            # The rim is a good place, and one that chance alone would never hit.
            far = board.side - RADIUS
            turn.x[i] = min(max(np.rint(x + distance * np.cos(angle)), RADIUS), far)
            turn.y[i] = min(max(np.rint(y + distance * np.sin(angle)), RADIUS), far)
        if is_free(board, turn.x[i], turn.y[i]):
            return
    turn.x[i], turn.y[i] = turn.from_x[i], turn.from_y[i]

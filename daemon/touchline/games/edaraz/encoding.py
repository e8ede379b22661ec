"""Edaraz as arrays. The hexagon lies in a square, with the cell `b3` at `[1, 2]`."""

import numpy as np

from ..bits import flags_of
from ..encoding import Array, Encoding, Mask, progress
from ..game import Game
from ..players import COLOURS, opponent
from .board import EMPTY, STONES, Board

PLANES = ("own", "enemy", "cell", "edge", "black", "own captives", "enemy captives", "progress")

_FIRST_CONSTANT = PLANES.index("black")
# A place's row in `_looks` is its ground plus what stands on it: EMPTY, BLACK or WHITE.
_OFF_BOARD, _INTERIOR, _EDGE = 0, 3, 6


class EdarazEncoding(Encoding):
    """The action `x * side + y` places a stone on `[x, y]`, and the last action is `release`."""

    def __init__(self, game: Game, board: Board, captives: dict[str, int]) -> None:
        self._game, self._board, self._captives = game, board, captives
        grid = board.grid
        side = 2 * grid.size - 1
        self.shape = (side, side, len(PLANES))
        self.actions = side * side + 1

        cells = [x * grid.stride + y for x in range(side) for y in range(side)]
        self._moves = [*(grid.names[cell] for cell in cells), "release"]
        ground = [
            _EDGE if grid.on_edge[cell] else _INTERIOR if grid.names[cell] else _OFF_BOARD
            for cell in range(len(board.at))
        ]
        self._ground = np.array(ground, np.uint8).reshape(side, grid.stride)[:, :side].copy()
        self._looks = {colour: _looks(colour) for colour in COLOURS}

    def observe(self, colour: str) -> Array:
        grid, looks = self._board.grid, self._looks[colour]
        cells = len(grid.cells)
        looks[:, _FIRST_CONSTANT + 1 :] = (
            min(1, self._captives[colour] / cells),
            min(1, self._captives[opponent(colour)] / cells),
            progress(self._game),
        )
        stones = np.ndarray(self._ground.shape, np.uint8, self._board.at, 0, (grid.stride, 1))
        observation: Array = looks.take(stones + self._ground, axis=0)
        return observation

    def mask(self) -> Mask:
        mover, grid = self._game.to_move, self._board.grid
        if not mover:
            return np.zeros(self.actions, np.int8)
        flags = bytearray(flags_of(self._board.legal_cells(STONES[mover]), len(grid.bits)))
        flags[-1] = self._captives[mover] > 0
        del flags[grid.stride - 1 : -1 : grid.stride]  # Each column ends in a spare bit.
        return np.frombuffer(flags, np.int8)

    def act(self, action: int) -> str:
        return self._moves[action] or self.refuse(action)


def _looks(colour: str) -> Array:
    """The planes of one place as this colour sees it, for each ground and what stands on it."""
    looks = np.zeros((_EDGE + 3, len(PLANES)), np.float32)
    for ground in (_INTERIOR, _EDGE):
        for stone in (EMPTY, *STONES.values()):
            own, enemy = stone == STONES[colour], stone == STONES[opponent(colour)]
            looks[ground + stone, :_FIRST_CONSTANT] = own, enemy, True, ground == _EDGE
    looks[:, _FIRST_CONSTANT] = colour == "black"
    return looks

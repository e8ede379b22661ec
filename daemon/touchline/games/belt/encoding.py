"""Belt as arrays, on a lattice of half diameters: `[i, j]` is the point `0.5 + i/2, 0.5 + j/2`.

A piece need not lie on the lattice. It shows at the nearest point, which no other piece can share.
"""

import numpy as np

from ..bits import flags_of
from ..encoding import Array, Encoding, Mask, progress
from ..game import Game
from .board import Board
from .geometry import DIAMETER, RADIUS, Point, touches_grey
from .lattice import STEP, lattice_of
from .notation import Relocation, format_turn
from .survey import Survey

PLANES = (
    *("own", "enemy", "belted", "x offset", "y offset", "free", "grey", "held own", "held enemy"),
    *("placing", "second", "supply", "black", "progress"),
)

_SPACING = DIAMETER // 2
_FREE, _GREY, _HELD_OWN, _HELD_ENEMY, _FIRST_CONSTANT = range(5, 10)


class BeltEncoding(Encoding):
    """A relocation takes two actions: one picks up a piece, and the next puts it down.

    The action `i * side + j` is the piece or the place at `[i, j]`. Then come `supply`, to take
    from it or put into it; `in_place`, to put a piece back exactly where it was; and `end_turn`,
    to make do with one relocation.
    """

    def __init__(self, game: Game, board: Board) -> None:
        self._game, self._board = game, board
        self._side = side = 2 * board.size - 1
        self.shape = (side, side, len(PLANES))
        self.actions = side * side + 3
        self.supply, self.in_place, self.end_turn = range(side * side, self.actions)

        self._survey = Survey(board.size)
        self._blank = np.zeros(self.shape, np.float32)
        rim = np.array([touches_grey((n, n), board.size) for n in self._coordinates()])
        self._blank[rim, :, _GREY] = self._blank[:, rim, _GREY] = 1

        # The turn so far. It is made on a copy of the board, so the game sees only whole turns.
        self._trial = board
        self._relocations: list[Relocation] = []
        self._held: tuple[Point | None, str] | None = None
        """Where the piece in hand came from, and its colour."""

    def observe(self, colour: str) -> Array:
        survey, colours = self._survey.update(self._trial), self._trial.colours
        observation = self._blank.copy()
        if colours:
            nearest, offsets = np.divmod(np.array([*colours]) - (RADIUS - _SPACING // 2), _SPACING)
            own = np.array([shown == colour for shown in colours.values()])
            belted = [piece in survey.belted for piece in colours]
            looks = np.column_stack([own, ~own, belted, offsets / _SPACING])
            observation[nearest[:, 0], nearest[:, 1], :_FREE] = looks
        observation[..., _FREE] = self._free()
        if self._held and (source := self._held[0]):
            i, j = divmod(self._number(source), self._side)
            observation[i, j, _HELD_OWN if self._held[1] == colour else _HELD_ENEMY] = 1
        observation[..., _FIRST_CONSTANT:] = (
            self._held is not None,
            len(self._relocations),
            self._in_supply() / int(self._game.rules["pieces"]),
            colour == "black",
            progress(self._game),
        )
        return observation

    def mask(self) -> Mask:
        mask = np.zeros(self.actions, np.int8)
        if self._held:
            mask[: self.supply] = self._free().ravel()
            mask[self.supply] = 1
            mask[self.in_place] = self._held[0] is not None
        elif self._game.to_move:
            mask[list(self._takeable())] = 1
            mask[self.supply] = self._in_supply() > 0
            mask[self.end_turn] = len(self._relocations)
        return mask

    def act(self, action: int) -> str | None:
        mover = self._game.to_move
        if not (mover and self.mask()[action]):
            self.refuse(action)
        if self._held:
            self._put_down(action, *self._held, mover)
        elif action != self.end_turn:
            self._pick_up(action, mover)
        if action != self.end_turn and len(self._relocations) < 2:
            return None
        turn, self._relocations, self._trial = self._relocations, [], self._board
        return format_turn(turn)

    def _pick_up(self, action: int, mover: str) -> None:
        if self._trial is self._board:
            self._trial = self._board.copy()
        if action == self.supply:
            self._held = None, mover
        else:
            source = self._takeable()[action]
            self._held = source, self._trial.colours[source]
            self._trial.lift(source)

    def _put_down(self, action: int, source: Point | None, colour: str, mover: str) -> None:
        target = source if action == self.in_place else None
        if action < self.supply:
            i, j = divmod(action, self._side)
            target = self._coordinates()[i], self._coordinates()[j]
        if target:
            self._trial.put(target, mover if self._game.rules["recolor"] == "on" else colour)
        self._relocations.append((source, target))
        self._held = None

    def _takeable(self) -> dict[int, Point]:
        """The mover's pieces and the belted ones, by action."""
        belted, mover = self._survey.update(self._trial).belted, self._game.to_move
        pieces = self._trial.colours.items()
        return {self._number(p): p for p, colour in pieces if colour == mover or p in belted}

    def _free(self) -> Mask:
        lattice, stride = lattice_of(self._board.size), _SPACING // STEP
        height, covered = lattice.height, self._survey.update(self._trial).covered
        inside = slice(lattice.margin, -lattice.margin, stride)
        flags = flags_of(lattice.on_board & ~covered, height**2)
        return np.frombuffer(flags, np.int8).reshape(height, -1)[inside, inside]

    def _in_supply(self) -> int:
        return int(self._game.rules["pieces"]) - len(self._trial.colours) - bool(self._held)

    def _coordinates(self) -> range:
        return range(RADIUS, self._board.size * DIAMETER, _SPACING)

    def _number(self, piece: Point) -> int:
        start = RADIUS - _SPACING // 2
        return (piece[0] - start) // _SPACING * self._side + (piece[1] - start) // _SPACING

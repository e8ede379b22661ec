"""What it takes a pass over every piece to know, kept from one position to the next."""

from bisect import insort
from typing import Self

from .board import Board
from .geometry import Point, format_point
from .lattice import lattice_of


class Survey:
    """The pieces in order, their names, which are belted, and what they cover of the lattice.

    A turn changes these only within range of the pieces that it moves. `update` finds those by
    comparing boards, so playing and undoing cost nothing until somebody asks.
    """

    def __init__(self) -> None:
        self.names: dict[Point, str] = {}
        self.pieces: list[Point] = []
        self.belted: set[Point] = set()
        self.covered = 0

    def __deepcopy__(self, _: object) -> Self:
        twin = type(self)()
        twin.names, twin.pieces = self.names.copy(), self.pieces.copy()
        twin.belted, twin.covered = self.belted.copy(), self.covered
        return twin

    def named(self, board: Board, colour: str) -> list[str]:
        """The pieces that show this colour, sorted by x and then y."""
        colours, names = board.colours, self.names
        return [names[piece] for piece in self.pieces if colours[piece] == colour]

    def update(self, board: Board) -> Self:
        """Catch up with the board."""
        if self.names.keys() == board.colours.keys():
            return self
        covered_by = lattice_of(board.size).covered_by
        disturbed = set()
        for point in self.names.keys() ^ board.colours.keys():
            if point in board.colours:
                self.names[point] = format_point(point)
                insort(self.pieces, point)
                disturbed.add(point)
            else:
                del self.names[point]
                self.pieces.remove(point)
                self.belted.discard(point)
                self.covered &= ~covered_by(point)
            disturbed.update(board.neighbours(point))
        for piece in disturbed:
            # Two pieces cover the same point only if they are in range, so this also restores
            # what a lifted piece shared with others.
            self.covered |= covered_by(piece)
            (self.belted.add if board.is_belted(piece) else self.belted.discard)(piece)
        return self

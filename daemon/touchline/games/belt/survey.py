"""What it takes a pass over every piece to know, kept from one position to the next."""

from bisect import bisect_left
from typing import Self

from ..players import COLOURS
from .board import Board
from .geometry import Point, format_point, is_belt, touches_grey
from .lattice import FreePoints, lattice_of


class Survey:
    """The pieces in order, their names, which are belted, and what they cover of the lattice.

    A turn changes these only within range of the pieces that it moves. `update` finds those by
    comparing boards, so playing and undoing cost nothing until somebody asks.
    """

    def __init__(self, size: int) -> None:
        self.names: dict[Point, str] = {}
        self.belted: set[Point] = set()
        self.covered = 0
        """The points of the lattice on which a piece would overlap another."""
        self._size = size
        self._colours: dict[Point, str] = {}
        self._neighbours: dict[Point, tuple[Point, ...]] = {}
        # Each colour's pieces, sorted by x and then y, and their names in the same order.
        self._sorted: dict[str, list[Point]] = {colour: [] for colour in COLOURS}
        self._sorted_names: dict[str, list[str]] = {colour: [] for colour in COLOURS}
        self._free = FreePoints()

    def __deepcopy__(self, _: object) -> Self:
        twin = type(self)(self._size)
        twin.names, twin.belted, twin.covered = self.names.copy(), self.belted.copy(), self.covered
        twin._colours, twin._neighbours = self._colours.copy(), self._neighbours.copy()
        for colour in COLOURS:
            twin._sorted[colour] += self._sorted[colour]
            twin._sorted_names[colour] += self._sorted_names[colour]
        return twin

    def named(self, colour: str) -> list[str]:
        """The pieces that show this colour, sorted by x and then y."""
        return self._sorted_names[colour].copy()

    def free_places(self, wanted: int) -> list[str]:
        """Up to `wanted` free points of the lattice, spread over all of them."""
        return self._free.spread(lattice_of(self._size), self.covered, wanted)

    def update(self, board: Board) -> Self:
        """Catch up with the board."""
        if self._colours == board.colours:
            return self
        changes = self._colours.items() ^ board.colours.items()
        gone = [point for point, colour in changes if self._colours.get(point) == colour]
        disturbed: set[Point] = set()
        for point in gone:
            disturbed.update(self._remove(point))
        for point, colour in changes:
            if board.colours.get(point) == colour:
                disturbed.update(self._add(point, colour, board), [point])

        size, covered_by = self._size, lattice_of(self._size).covered_by
        for piece in disturbed & self._colours.keys():
            # Two pieces cover the same point only if they are in range, so this also restores
            # what a lifted piece shared with others.
            self.covered |= covered_by(piece)
            if is_belt(self._neighbours[piece], size, grey=touches_grey(piece, size)):
                self.belted.add(piece)
            else:
                self.belted.discard(piece)
        return self

    def _add(self, piece: Point, colour: str, board: Board) -> tuple[Point, ...]:
        """Returns the pieces in its range, of those that the survey has so far."""
        self._colours[piece] = colour
        self.names[piece] = name = format_point(piece)
        index = bisect_left(self._sorted[colour], piece)
        self._sorted[colour].insert(index, piece)
        self._sorted_names[colour].insert(index, name)
        neighbours = self._neighbours
        neighbours[piece] = tuple(filter(neighbours.__contains__, board.neighbours(piece)))
        for other in neighbours[piece]:
            neighbours[other] += (piece,)
        return neighbours[piece]

    def _remove(self, piece: Point) -> tuple[Point, ...]:
        """Returns the pieces that were in its range."""
        colour = self._colours.pop(piece)
        index = bisect_left(self._sorted[colour], piece)
        del self.names[piece], self._sorted[colour][index], self._sorted_names[colour][index]
        self.belted.discard(piece)
        self.covered &= ~lattice_of(self._size).covered_by(piece)
        neighbours = self._neighbours
        for other in neighbours[piece]:
            neighbours[other] = tuple(filter(piece.__ne__, neighbours[other]))
        return neighbours.pop(piece)

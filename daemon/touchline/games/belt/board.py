"""The pieces on a Belt board, filed by square so that every question is a local one."""

from typing import Self

from .geometry import DIAMETER, RANGE, Point, is_belt, touches_grey

# A square has the side RANGE, and the number `column * _COLUMN + row`.
_COLUMN = 32
_SQUARES_AROUND = tuple(x * _COLUMN + y for x in (-1, 0, 1) for y in (-1, 0, 1))


class Board:
    """Belts are worked out when asked for, since most turns only need to know what is free."""

    __slots__ = ("_squares", "colours", "counts", "size")

    def __init__(self, size: int) -> None:
        self.size = size
        self.colours: dict[Point, str] = {}
        self.counts = {"black": 0, "white": 0}
        self._squares: dict[int, tuple[Point, ...]] = {}

    def copy(self) -> Self:
        twin = type(self)(self.size)
        twin.colours = self.colours.copy()
        twin.counts = self.counts.copy()
        twin._squares = self._squares.copy()
        return twin

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def put(self, point: Point, colour: str) -> None:
        self.colours[point] = colour
        self.counts[colour] += 1
        square = point[0] // RANGE * _COLUMN + point[1] // RANGE
        self._squares[square] = (*self._squares.get(square, ()), point)

    def lift(self, point: Point) -> None:
        self.counts[self.colours.pop(point)] -= 1
        square = point[0] // RANGE * _COLUMN + point[1] // RANGE
        pieces = self._squares[square]
        index = pieces.index(point)
        self._squares[square] = pieces[:index] + pieces[index + 1 :]

    def pieces(self, colour: str) -> list[Point]:
        return sorted(point for point, shown in self.colours.items() if shown == colour)

    def obstacle(self, point: Point, lifted: Point | None = None) -> Point | None:
        """A piece, other than the one being `lifted`, that a piece here would overlap."""
        x, y = point
        corner = (x - DIAMETER) // RANGE * _COLUMN + (y - DIAMETER) // RANGE
        for square in (corner, corner + 1, corner + _COLUMN, corner + _COLUMN + 1):
            for other in self._squares.get(square, ()):
                dx, dy = other[0] - x, other[1] - y
                if dx * dx + dy * dy < DIAMETER * DIAMETER and other != lifted:
                    return other
        return None

    def neighbours(self, point: Point) -> list[Point]:
        """The pieces in range of this point, without one that is on it, in no fixed order."""
        x, y = point
        centre = x // RANGE * _COLUMN + y // RANGE
        found = []
        for offset in _SQUARES_AROUND:
            for other in self._squares.get(centre + offset, ()):
                dx, dy = other[0] - x, other[1] - y
                if 0 < dx * dx + dy * dy < RANGE * RANGE:
                    found.append(other)
        return found

    def is_belted(self, point: Point) -> bool:
        return is_belt(self.neighbours(point), self.size, grey=touches_grey(point, self.size))

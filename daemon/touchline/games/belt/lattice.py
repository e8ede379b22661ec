"""Evenly spaced places on a Belt board, held as the bits of one integer.

The points that a piece covers are a stamp, so the free ones take one operation a piece to find.
"""

from functools import cache, lru_cache
from itertools import compress
from math import isqrt

from ..bits import flags_of
from .geometry import DIAMETER, RADIUS, Point, format_coordinate

STEP = 250

_REACH = DIAMETER // STEP  # in steps; also the margin that keeps stamps from wrapping


class Lattice:
    """The point in column `x` and row `y`, margins included, is the bit `x * height + y`."""

    margin = _REACH

    def __init__(self, size: int) -> None:
        points = (size - 1) * DIAMETER // STEP + 1
        self.height = height = points + 2 * _REACH
        column = (1 << points) - 1 << _REACH
        self.on_board = sum(column << (x + _REACH) * height for x in range(points))
        self._bits = tuple(range(self.on_board.bit_length()))
        self._coordinates = [format_coordinate(RADIUS + (n - _REACH) * STEP) for n in range(height)]

    def covered_by(self, piece: Point) -> int:
        """The points on which another piece would overlap this one."""
        column, right = divmod(piece[0] - RADIUS, STEP)
        row, up = divmod(piece[1] - RADIUS, STEP)
        return _stamp(right, up, self.height) << column * self.height + row

    def free_places(self, covered: int, wanted: int) -> list[str]:
        """Up to `wanted` points that are not covered, spread over all of them."""
        free = list(compress(self._bits, flags_of(self.on_board & ~covered)))
        if (count := len(free)) > wanted:
            # One from each equal share. The cube scatters them; an even stride would draw stripes.
            share = count // wanted
            free = [
                free[i * count // wanted + (i * i * i + count) % 251 % share] for i in range(wanted)
            ]
        text, height = self._coordinates, self.height
        return [f"{text[bit // height]},{text[bit % height]}" for bit in free]


@cache
def lattice_of(size: int) -> Lattice:
    return Lattice(size)


@lru_cache(maxsize=4096)
def _stamp(right: int, up: int, height: int) -> int:
    """The points covered by a piece that lies `right` and `up` of the first point on the board."""
    stamp = 0
    for column in range(-_REACH, _REACH + 1):
        room = DIAMETER**2 - (column * STEP - right) ** 2
        if room > 0:
            half = isqrt(room - 1)  # the greatest vertical distance that still overlaps
            low, high = -((half - up) // STEP), (up + half) // STEP
            stamp |= (1 << high - low + 1) - 1 << (column + _REACH) * height + low + _REACH
    return stamp

"""Evenly spaced places on a Belt board, held as the bits of one integer.

The points that a piece covers are a stamp, so the free ones take one operation a piece to find.
"""

from bisect import bisect_left
from functools import cache, cached_property, lru_cache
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

    def covered_by(self, piece: Point) -> int:
        """The points on which another piece would overlap this one."""
        column, right = divmod(piece[0] - RADIUS, STEP)
        row, up = divmod(piece[1] - RADIUS, STEP)
        return _stamp(right, up, self.height) << column * self.height + row

    @cached_property
    def bits(self) -> list[int]:
        """0, 1, 2 and so on: slices of a list are faster to go through than ranges are."""
        return list(range(self.height**2))

    @cached_property
    def names(self) -> list[str]:
        """The point of each bit, as text."""
        ticks = [format_coordinate(RADIUS + (n - _REACH) * STEP) for n in range(self.height)]
        return [f"{x},{y}" for x in ticks for y in ticks]


class FreePoints:
    """The points of a lattice that are not covered, as a list that is mended where they change."""

    def __init__(self) -> None:
        self._mask = 0
        self._bits: list[int] = []

    def spread(self, lattice: Lattice, covered: int, wanted: int) -> list[str]:
        """Up to `wanted` of them, spread over all."""
        self._update(lattice, lattice.on_board & ~covered)
        free, count, names = self._bits, len(self._bits), lattice.names
        if count <= wanted:
            return [names[bit] for bit in free]
        # One from each equal share. The cube scatters them; an even stride would draw stripes.
        share = count // wanted
        return [
            names[free[i * count // wanted + (i * i * i + count) % 251 % share]]
            for i in range(wanted)
        ]

    def _update(self, lattice: Lattice, mask: int) -> None:
        free, changed, self._mask = self._bits, self._mask ^ mask, mask
        while end := changed.bit_length():
            start = max(0, end - 2 * _REACH * lattice.height)  # The width of one piece.
            flags = flags_of((mask & (1 << end) - 1) >> start)
            stretch = slice(bisect_left(free, start), bisect_left(free, end))
            free[stretch] = compress(lattice.bits[start:end], flags)
            changed &= (1 << start) - 1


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

"""The hexagon of cells: names, lines of sight and bit masks, worked out once for each size.

A cell is the number `x * stride + y`, and a set of cells is an integer with those bits set. Each
column ends in a spare bit, so a shift never wraps from one column into the next.
"""

from collections.abc import Iterable
from functools import cache
from itertools import compress

from ..bits import flags_of

Ray = tuple[int, ...]


def count_cells(size: int) -> int:
    return 3 * size * (size - 1) + 1


class Grid:
    """An empty board. `grid_of` shares one among all games of a size."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.stride = stride = 2 * size
        self.steps = (1, stride, stride + 1)
        span = range(2 * size - 1)
        places = [(x, y) for x in span for y in span if abs(x - y) < size]
        self.cells = {f"{chr(ord('a') + x)}{y + 1}": x * stride + y for x, y in places}

        # These lists are indexed by cell, and have gaps where there is none.
        slots = range(stride * len(span))
        self.bits = [1 << cell for cell in slots]
        self.names = [""] * len(slots)
        for name, cell in self.cells.items():
            self.names[cell] = name
        self.whole = self.mask(self.cells.values())
        self.interior = self.whole
        for step in self.steps:
            self.interior &= self.whole << step & self.whole >> step
        self.edge = self.whole ^ self.interior
        self.on_edge = [bool(self.edge & bit) for bit in self.bits]

        self.rays: list[tuple[Ray, ...]] = [()] * len(slots)
        """A cell's lines of sight, each up to its first edge cell; the shortest come first."""
        self.axes: list[tuple[tuple[Ray, Ray], ...]] = [()] * len(slots)
        """The same in three opposite pairs. A ray that leaves the board at once is empty."""
        for cell in self.cells.values():
            axes = tuple((self._ray(cell, step), self._ray(cell, -step)) for step in self.steps)
            self.axes[cell] = axes
            rays = [ray for axis in axes for ray in axis if ray]
            self.rays[cell] = tuple(sorted(rays, key=len))

    def _ray(self, cell: int, step: int) -> Ray:
        end = cell + step
        if not (0 <= end < len(self.names) and self.names[end]):
            return ()
        while not self.on_edge[end]:
            end += step
        return tuple(range(cell + step, end + step, step))

    def __reduce__(self) -> tuple[object, tuple[int]]:
        return grid_of, (self.size,)

    def coordinates(self, name: str) -> tuple[int, int]:
        return divmod(self.cells[name], self.stride)

    def images(self, name: str) -> list[str]:
        """Where the six turns of the board take this cell, each without and with a mirror."""
        middle = self.size - 1
        x, y = (n - middle for n in self.coordinates(name))
        images = []
        for _ in range(6):
            x, y = x - y, x
            images += [(x, y), (y, x)]
        return [self.names[(x + middle) * self.stride + y + middle] for x, y in images]

    def mask(self, cells: Iterable[int]) -> int:
        return sum(self.bits[cell] for cell in cells)

    def named(self, mask: int) -> list[str]:
        """The names of these cells, sorted by x and then y."""
        return list(compress(self.names, flags_of(mask)))

    def around(self, cells: int) -> int:
        """These cells and their neighbours, with some bits that are off the board."""
        # A step up, one to the right and one back along the diagonal span the whole hexagon.
        cells |= cells << 1
        cells |= cells << self.stride
        return cells | cells >> self.stride + 1

    def in_sight(self, sources: int, clear: int) -> int:
        """What `sources` see across `clear` cells, up to and with the first that is not clear."""
        seen = 0
        for step in self.steps:
            up, down = sources << step, sources >> step
            while light := up | down:
                seen |= light
                up, down = (up & clear) << step, (down & clear) >> step
        return seen

    def flood(self, sources: int, empty: int) -> int:
        """The empty cells that a path of empty cells joins to one of `sources`."""
        dry, wave = empty, sources
        while wave := self.around(wave) & dry:
            dry ^= wave
        return empty ^ dry


@cache
def grid_of(size: int) -> Grid:
    return Grid(size)

"""A menu of legal turns, since there is no listing them all.

It depends on the position alone, not on how that was reached. Free places come from a lattice, held
as the bits of one integer, from which each piece stamps out the points that it covers.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import compress, cycle, pairwise
from math import isqrt

from ..players import opponent
from .board import Board
from .geometry import DIAMETER, RADIUS, Point, format_point

MENU_LENGTH = 128

_STEP = 250
_REACH = DIAMETER // _STEP  # in lattice steps; also the margin that keeps stamps from wrapping
_BITS_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


def build_menu(board: Board, mover: str, supply: int, *, recolor: bool) -> list[str]:
    """Captures, then placements; on a jammed board, turns that change nothing."""
    prey = [piece for piece in board.pieces(opponent(mover)) if board.is_belted(piece)]
    targets = [format_point(piece) for piece in prey]
    if recolor:
        # Belts ignore colour, so turning a piece over never spoils the other relocation.
        flips = [f"{target}>{target}" for target in targets]
        captures = flips + [f"{a};{b}" for a, b in pairwise(flips)]
    else:
        captures = [f"{target}>off;off>{target}" for target in targets]
    del captures[MENU_LENGTH // 2 :]

    sources = ["off"] if supply else [format_point(p) for p in board.pieces(mover) or prey]
    free = _free_places(board.colours, board.size, MENU_LENGTH - len(captures))
    # Both lists run from left to right, so start from the middle of one to get pieces moving.
    middle = len(sources) // 2
    rotated = cycle(sources[middle:] + sources[:middle])
    placements = []
    for index, (source, place) in enumerate(zip(rotated, map(format_point, free), strict=False)):
        # One placement in three captures as well, or a blind player would hardly ever capture.
        if targets and index % 3 == 2:
            target = targets[index // 3 % len(targets)]
            lead = f"{target}>{target};{source}" if recolor else f"{target}>off;off"
            captures.append(f"{lead}>{place}")
        else:
            placements.append(f"{source}>{place}")
    return captures + placements or [f"{source}>{source}" for source in sources[:MENU_LENGTH]]


def _free_places(pieces: Iterable[Point], size: int, wanted: int) -> list[Point]:
    """Up to `wanted` free points of the lattice, spread over all of them."""
    height, lattice = _lattice(size)
    covered = 0
    for x, y in pieces:
        column, right = divmod(x - RADIUS, _STEP)
        row, up = divmod(y - RADIUS, _STEP)
        covered |= _stamp(right, up, height) << column * height + row
    bits = f"{lattice & ~covered:b}"[::-1].encode().translate(_BITS_AS_BYTES)
    free = list(compress(range(len(bits)), bits))
    if (count := len(free)) > wanted:
        # One from each equal share. The cube scatters them; an even stride would draw stripes.
        share = count // wanted
        free = [free[i * count // wanted + (i**3 + count) % 251 % share] for i in range(wanted)]
    origin = RADIUS - _REACH * _STEP
    return [(origin + bit // height * _STEP, origin + bit % height * _STEP) for bit in free]


@cache
def _lattice(size: int) -> tuple[int, int]:
    """The bits in a column, margins included, and the mask of the points on the board."""
    points = (size - 1) * DIAMETER // _STEP + 1
    height = points + 2 * _REACH
    column = (1 << points) - 1 << _REACH
    return height, sum(column << (x + _REACH) * height for x in range(points))


@lru_cache(maxsize=4096)
def _stamp(right: int, up: int, height: int) -> int:
    """The points covered by a piece that lies `right` and `up` of the first point on the board."""
    stamp = 0
    for column in range(-_REACH, _REACH + 1):
        room = DIAMETER**2 - (column * _STEP - right) ** 2
        if room > 0:
            half = isqrt(room - 1)  # the greatest vertical distance that still overlaps
            low, high = -((half - up) // _STEP), (up + half) // _STEP
            stamp |= (1 << high - low + 1) - 1 << (column + _REACH) * height + low + _REACH
    return stamp

"""Belt's geometry, in exact integers: a point is in thousandths of a piece's diameter.

`size` is always the side of the board in diameters, as in the rules.
"""

from collections.abc import Iterable, Sequence
from math import cos, pi
from typing import TYPE_CHECKING

from ..errors import MalformedMove, quote
from ..numerals import read_thousandths

if TYPE_CHECKING:
    from shapely import Geometry

Point = tuple[int, int]

DIAMETER = 1000
RADIUS = 500
RANGE = 2000
"""Two pieces are in range if their centres are closer than this."""
GREY_RANGE = 1500
"""A piece is in range of grey if its centre is closer than this to a side."""

# Looking up the two halves of a coordinate is several times as fast as converting them.
_DECIMALS = [f".{n:03}".rstrip(".0") for n in range(1000)]
_DECIMAL_VALUES = {text[1:]: n for n, text in enumerate(_DECIMALS)}
_WHOLE_VALUES = {str(n): n * 1000 for n in range(41)}


def parse_point(text: str) -> Point:
    """`3.5,4.25` as (3500, 4250)."""
    x, _, y = text.partition(",")
    x_whole, _, x_decimals = x.partition(".")
    y_whole, _, y_decimals = y.partition(".")
    try:
        return (
            _WHOLE_VALUES[x_whole] + _DECIMAL_VALUES[x_decimals],
            _WHOLE_VALUES[y_whole] + _DECIMAL_VALUES[y_decimals],
        )
    except KeyError:
        exact_x, exact_y = read_thousandths(x), read_thousandths(y)
    if exact_x is None or exact_y is None:
        raise MalformedMove(f"{quote(text)} is not a point: use x,y with at most three decimals")
    return exact_x, exact_y


def format_coordinate(n: int) -> str:
    """-4250 as `-4.25`."""
    return f"{'-' * (n < 0)}{abs(n) // 1000}{_DECIMALS[abs(n) % 1000]}"


def format_point(point: Point) -> str:
    """(3500, 4250) as `3.5,4.25`."""
    x, y = point
    if x < 0 or y < 0:
        return f"{format_coordinate(x)},{format_coordinate(y)}"
    return f"{x // 1000}{_DECIMALS[x % 1000]},{y // 1000}{_DECIMALS[y % 1000]}"


def on_board(point: Point, size: int) -> bool:
    """Whether a piece here lies wholly on the board."""
    far = size * DIAMETER - RADIUS
    return RADIUS <= point[0] <= far and RADIUS <= point[1] <= far


def images(point: Point, size: int) -> list[Point]:
    """Where the eight turns and mirrors of the board take this point."""
    x, y = point
    side = size * DIAMETER
    flips = [(a, b) for a in (x, side - x) for b in (y, side - y)]
    return flips + [(b, a) for a, b in flips]


def in_range(a: Point, b: Point) -> bool:
    """Whether pieces here are in range of each other."""
    dx, dy = a[0] - b[0], a[1] - b[1]
    return dx * dx + dy * dy < RANGE * RANGE


def touches_grey(point: Point, size: int) -> bool:
    """Whether a piece here is in range of the grey rim."""
    far = size * DIAMETER - GREY_RANGE
    return not (GREY_RANGE <= point[0] <= far and GREY_RANGE <= point[1] <= far)


def is_belt(group: Sequence[Point], size: int, *, grey: bool) -> bool:
    """Whether each of these pieces, and grey if it is a member, is in range of two others."""
    if len(group) + grey < 3:
        return False
    grey_links = 0
    for member in group:
        links = int(grey and touches_grey(member, size))
        grey_links += links
        x, y = member
        for other_x, other_y in group:
            dx, dy = other_x - x, other_y - y
            if 0 < dx * dx + dy * dy < RANGE * RANGE:
                links += 1
                if links == 2:
                    break
        else:
            return False
    return not grey or grey_links >= 2


def free_region(pieces: Iterable[Point], size: int) -> "Geometry":
    """A shapely region, in thousandths, in which every point is a free place.

    It is a hint that may miss tight holes, and decides no ruling. It takes milliseconds.
    """
    import shapely

    # A polygon of 32 sides around each forbidden circle, with room for rounding to thousandths.
    radius = (DIAMETER + 2) / cos(pi / 32)
    centres = [shapely.Point(piece) for piece in sorted(pieces)]
    taken = shapely.union_all(shapely.buffer(centres, radius, quad_segs=8))
    far = size * DIAMETER - RADIUS
    return shapely.set_precision(shapely.box(RADIUS, RADIUS, far, far).difference(taken), 1)

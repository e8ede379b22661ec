"""Where one more piece would close the belt around a piece, or break it.

The regions are polygons, so their corners are only hints: `Position` has the last word. They depend
on nothing but a piece and its group, and most groups outlast a turn, so they are remembered.
"""

from functools import lru_cache
from math import cos, pi

import shapely
from shapely.geometry.base import BaseGeometry

from touchline.games.belt.geometry import DIAMETER, GREY_RANGE, RADIUS, RANGE, Point

from .position import GREY, Group

_SIDES = 16
_MARGIN = 2  # in thousandths: room for rounding a corner
_HINTS = 6  # for each region


def _inside(radius: int) -> float:
    """The radius of a polygon that lies within this circle."""
    return radius - _MARGIN


def _around(radius: int) -> float:
    """The radius of a polygon that covers this circle."""
    return (radius + _MARGIN) / cos(pi / _SIDES)


@lru_cache(maxsize=2048)
def closing_places(piece: Point, group: Group, loose: Group, size: int) -> tuple[Point, ...]:
    """Places in range of the piece, of all its `loose` members, and of two members at least."""
    region = _disc(piece, _inside(RANGE))
    for member in sorted(loose):
        region &= _surely_in_range(member, size)
    if len(loose) == 1:
        region &= shapely.union_all([_surely_in_range(m, size) for m in sorted(group - loose)])
    return _free_corners(region, piece, group, size)


@lru_cache(maxsize=2048)
def breaking_places(piece: Point, group: Group, size: int) -> tuple[Point, ...]:
    """Places in range of the piece and of one member at most, where a piece would be loose."""
    unlinked = region = _disc(piece, _inside(RANGE))
    for member in sorted(group):
        linked = _perhaps_in_range(member, size)
        region = (region - linked) | unlinked
        unlinked -= linked
    return _free_corners(region, piece, group, size)


def _free_corners(region: BaseGeometry, piece: Point, group: Group, size: int) -> tuple[Point, ...]:
    """A few corners, evenly spread, of what the piece and its group leave free of the region."""
    if min(*piece, *(size * DIAMETER - n for n in piece)) < RANGE + RADIUS:
        region &= _square(RADIUS, size)
    for obstacle in (piece, *sorted(group - {GREY})):
        if region.is_empty:
            return ()
        region -= _disc(obstacle, _around(DIAMETER))
    corners = [(round(x), round(y)) for x, y in shapely.get_coordinates(region)[1:].tolist()]
    return tuple(corners[:: len(corners) // _HINTS + 1])


def _surely_in_range(member: Point, size: int) -> BaseGeometry:
    return _band(GREY_RANGE - _MARGIN, size) if member is GREY else _disc(member, _inside(RANGE))


def _perhaps_in_range(member: Point, size: int) -> BaseGeometry:
    return _band(GREY_RANGE + _MARGIN, size) if member is GREY else _disc(member, _around(RANGE))


@lru_cache(maxsize=4096)
def _disc(centre: Point, radius: float) -> BaseGeometry:
    return shapely.Point(centre).buffer(radius, quad_segs=_SIDES // 4)


@lru_cache
def _square(inset: int, size: int) -> BaseGeometry:
    return shapely.box(inset, inset, size * DIAMETER - inset, size * DIAMETER - inset)


@lru_cache
def _band(width: int, size: int) -> BaseGeometry:
    return _square(0, size) - _square(width, size)

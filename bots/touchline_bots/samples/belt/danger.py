"""Whether one relocation can belt a piece, and which.

The places that close a belt lie inside some circles and outside others. If there is any such place,
there is one where two of the circles cross, so those few points are all that is tried.
"""

import numpy as np

from touchline.games.belt.geometry import DIAMETER, GREY_RANGE, RADIUS, RANGE

from ..compiler import as_int, inner
from .board import (
    ALONE,
    BELTED,
    HELD,
    HELD_BY_ENEMY,
    HELD_TWICE,
    LIFT_CLOSES,
    NO_ROOM,
    NOBODY,
    NOWHERE,
    ONE_MEMBER,
    PUT_CLOSES,
    REACH,
    SHIFT_CLOSES,
    TWO_APART,
    Board,
    is_on_board,
    is_within,
    touches_grey,
)

_GREY = -2  # as a member
_HOPELESS = -1  # in place of a set of members
_ROUNDING = 1.0  # Circles are this much to the safe side, so that a crossing can be rounded.
_STRAIGHT = 1e7  # the radius of a circle that serves as a line


@inner
def assess(board: Board, piece: int) -> int:
    """The piece's kind. If it is exposed, its danger gets the relocation that belts it."""
    _find_group(board, piece)
    if board.size < 2:
        return ONE_MEMBER if board.size else ALONE
    loose = stranded = liftable = 0
    for i in range(board.size):
        links, member = board.links[i], board.members[i]
        loose |= (links & (links - 1) == 0) << i
        stranded |= (links == 0) << i
        liftable |= (member != _GREY and board.colour[member] != board.colour[piece]) << i
    if not loose:
        return BELTED
    if stranded & (stranded - 1):
        return TWO_APART if board.size == 2 else HELD_TWICE
    if stranded & ~liftable:
        return HELD

    kind, danger = HELD_BY_ENEMY, board.danger[piece]
    for i in range(board.size):
        if (loose & liftable) >> i & 1 and _needs(board, 1 << i) == 0:
            danger.lift, danger.x, danger.y = board.members[i], NOWHERE, NOWHERE
            return LIFT_CLOSES
    for i in range(-1, board.size):  # First with no member lifted, then each loose one of theirs.
        lifted = 0 if i < 0 else 1 << i & loose & liftable
        needs = _needs(board, lifted) if i < 0 or lifted else _HOPELESS
        if needs != _HOPELESS:
            danger.lift = board.members[i] if lifted else NOBODY
            if _find_closing_place(board, piece, lifted, needs):
                return SHIFT_CLOSES if stranded else PUT_CLOSES
            kind = NO_ROOM
    return kind


@inner
def _find_group(board: Board, piece: int) -> None:
    x, y, size = board.x[piece], board.y[piece], 0
    for i in range(board.near_count[piece]):
        board.members[size] = other = as_int(board.near[piece, i])
        size += is_within(board, other, x, y, float(RANGE))
    grey, grey_links = touches_grey(board, x, y), 0
    for i in range(size):
        x, y, links = board.x[board.members[i]], board.y[board.members[i]], 0
        for j in range(i):
            linked = is_within(board, board.members[j], x, y, float(RANGE))
            links |= linked << j
            board.links[j] |= linked << i
        linked = grey & touches_grey(board, x, y)
        board.links[i] = links | linked << size
        grey_links |= linked << i
    board.members[size], board.links[size] = _GREY, grey_links
    board.size = size + grey


@inner
def _needs(board: Board, lifted: int) -> int:
    """With some members lifted, those that a new piece must be in range of to close the belt."""
    needs = 0
    for i in range(board.size):
        if not lifted >> i & 1:
            links = board.links[i] & ~lifted
            if not links:
                return _HOPELESS
            needs |= (links & (links - 1) == 0) << i
    return needs


@inner
def _find_closing_place(board: Board, piece: int, lifted: int, needs: int) -> bool:
    danger, circles = board.danger[piece], board.circles
    if _closes(board, piece, lifted, needs, danger.x, danger.y):  # Most often the last one holds.
        return True
    needed = piece, piece  # Two of the pieces that a place must be in range of rule most out.
    for i in range(board.size):
        if needs >> i & 1 and board.members[i] != _GREY:
            needed = needed[1], board.members[i]
    count = _draw_circles(board, piece, lifted, needs, needed)
    for a in range(count):
        for b in range(a + 1, count):
            dx, dy = circles[b, 0] - circles[a, 0], circles[b, 1] - circles[a, 1]
            square = dx * dx + dy * dy
            radius, other_radius = circles[a, 2], circles[b, 2]
            if not (radius - other_radius) ** 2 < square < (radius + other_radius) ** 2:
                continue
            # As parts of the way from a's centre to b's:
            along = 0.5 + (radius**2 - other_radius**2) / (2 * square)
            across = np.sqrt(max(0.0, radius**2 / square - along * along))
            for _ in range(2):
                x = np.rint(circles[a, 0] + along * dx - across * dy)
                y = np.rint(circles[a, 1] + along * dy + across * dx)
                likely = is_within(board, piece, x, y, float(RANGE))
                likely &= not is_within(board, piece, x, y, float(DIAMETER))
                likely &= is_within(board, needed[0], x, y, float(RANGE))
                likely &= is_within(board, needed[1], x, y, float(RANGE))
                if likely and _closes(board, piece, lifted, needs, x, y):
                    danger.x, danger.y = x, y
                    return True
                across = -across
    return False


@inner
def _draw_circles(
    board: Board, piece: int, lifted: int, needs: int, needed: tuple[int, int]
) -> int:
    """List the circles that may bound the closing places, and count them."""
    x, y = board.x[piece], board.y[piece]
    count = _draw(board, as_int(0), x, y, DIAMETER + _ROUNDING)
    # A new piece needs two links, so one member in need leaves the other link open.
    links = (needs if needs & (needs - 1) else (1 << board.size) - 1) & ~lifted
    grey = False
    for i in range(board.size):
        member = board.members[i]
        if member == _GREY:
            grey = links >> i != 0
        elif links >> i & 1:
            count = _draw(board, count, board.x[member], board.y[member], RANGE - _ROUNDING)
    for i in range(board.near_count[piece]):
        other_x, other_y = board.x[board.near[piece, i]], board.y[board.near[piece, i]]
        _draw(board, count, other_x, other_y, DIAMETER + _ROUNDING)
        matters = is_within(board, needed[0], other_x, other_y, float(REACH))
        count += matters & is_within(board, needed[1], other_x, other_y, float(REACH))
    count = _draw(board, count, x, y, RANGE - _ROUNDING)

    for i in range(1 + grey):
        inset = GREY_RANGE - _ROUNDING if i else RADIUS
        for line in (inset, board.side - inset):
            if abs(x - line) < RANGE:
                count = _draw(board, count, line + _STRAIGHT, y, _STRAIGHT)
            if abs(y - line) < RANGE:
                count = _draw(board, count, x, line + _STRAIGHT, _STRAIGHT)
    return count


@inner
def _draw(board: Board, count: int, x: float, y: float, radius: float) -> int:
    board.circles[count, 0], board.circles[count, 1], board.circles[count, 2] = x, y, radius
    return count + 1


@inner
def _closes(board: Board, piece: int, lifted: int, needs: int, x: float, y: float) -> bool:
    """Whether the enemy can put a piece here, and that belts `piece`."""
    if not (is_within(board, piece, x, y, float(RANGE)) & is_on_board(board, x, y)):
        return False
    links = 0
    for i in range(board.size):
        if board.members[i] == _GREY:
            links |= touches_grey(board, x, y) << i
        else:
            links |= is_within(board, board.members[i], x, y, float(RANGE)) << i
    links &= ~lifted
    if needs & ~links or not links & (links - 1) or is_within(board, piece, x, y, float(DIAMETER)):
        return False

    # One of the enemy's own may be in the way, if that is the piece that it moves.
    moved = board.danger[piece].lift
    for i in range(board.near_count[piece]):
        other = as_int(board.near[piece, i])
        if is_within(board, other, x, y, float(DIAMETER)) and other != moved:
            if moved != NOBODY or board.colour[other] == board.colour[piece]:
                return False
            moved = other
    for i in range(board.size):
        if board.members[i] == moved:
            links &= ~(1 << i)
            if _needs(board, 1 << i) & ~links or not links & (links - 1):
                return False
    board.danger[piece].lift = moved
    return True

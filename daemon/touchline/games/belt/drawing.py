"""A Belt board as text and as a picture."""

from collections.abc import Iterator, Set
from functools import cache, lru_cache
from typing import NamedTuple

from ..picture import ACCENT, FAINT_INK, WIDTH, WOOD, Attributes, Drawing, disc, group, label, tag
from ..players import COLOURS
from .board import Board
from .geometry import DIAMETER, Point, format_point, in_range, touches_grey
from .notation import Step

_GREY = "#8d8f94"
_GREY_BAND = "#cdc9c0"
_BELT = "#1f7fe0"
_RANGE = "#0b7a5c"

# Characters to a diameter. Two pieces in one row are then three columns apart at least, so each
# has room for its brackets.
_COLUMNS, _ROWS = 4, 2


class Position(NamedTuple):
    """All that a drawing shows."""

    board: Board
    belted: Set[Point]
    supply: int
    last_turn: tuple[Step, ...]


def draw_text(position: Position) -> list[str]:
    """Black is `X` and White `O`, in brackets if belted. Dots mark the even coordinates."""
    board = position.board
    size, belted = board.size, position.belted
    rows = [[" "] * (size * _COLUMNS + 1) for _ in range(size * _ROWS)]
    for y in range(2, size, 2):
        for x in range(2, size, 2):
            rows[y * _ROWS][x * _COLUMNS] = "."
    for colour, letter in zip(COLOURS, "XO", strict=True):
        for piece in board.pieces(colour):
            x, y = piece
            row = rows[(y * _ROWS + DIAMETER // 2) // DIAMETER]
            column = (x * _COLUMNS + DIAMETER // 2) // DIAMETER
            row[column - 1 : column + 2] = f"({letter})" if piece in belted else f" {letter} "

    rim = f"  +{'-' * (size * _COLUMNS - 1)}+"
    lines = [rim]
    for n in range(size * _ROWS - 1, 0, -1):
        lines.append(f"{'' if n % _ROWS else n // _ROWS:>2}|{''.join(rows[n][1:-1])}|")
    black, white = board.counts["black"], board.counts["white"]
    return [
        *lines,
        rim,
        "  0" + "".join(f"{x:>{_COLUMNS}}" for x in range(1, size + 1)),
        f"X black {black:g}   O white {white:g}   supply {position.supply}   ( ) belted",
    ]


def draw_svg(position: Position, explain: Point | None) -> Drawing:
    """The picture, with the range of the piece on `explain` and its links, if that is given.

    `rect.board` is exactly the board. A click at the fractions (u, v) of its box, from the top
    left, is the point `u * size, (1 - v) * size`; the root has `data-size`. A piece is a `g` of the
    classes `piece`, `black` or `white`, and perhaps `belted` and `last`, and carries `data-point`.
    """
    board = position.board
    unit = WIDTH / board.size
    parts = [
        *_empty_board(board.size),
        group("pieces", _pieces(position)),
        group("moves", _lifted(position), fill="none", stroke=ACCENT, stroke_width=unit / 24),
        group(
            "range",
            _range(board, explain) if explain else (),
            fill="none",
            stroke=_RANGE,
            stroke_width=unit / 28,
            stroke_linecap="round",
        ),
    ]
    return Drawing(WIDTH + 4, parts, _footer(position.supply))


def draw_hint(board: Board, piece: Point) -> str:
    """The range of a piece, its neighbours and their links, to lay over the picture."""
    if piece not in board.colours:
        return ""
    unit = WIDTH / board.size
    centres = (_place(board.size, neighbour) for neighbour in sorted(board.neighbours(piece)))
    rings = (tag("circle", "neighbour", cx=x, cy=y, r=unit / 2) for x, y in centres)
    parts = [*_range(board, piece), *rings]
    return group("hint", parts, fill="none", stroke=_RANGE, stroke_width=unit / 16)


def _place(size: int, point: Point) -> tuple[float, float]:
    x, y = point
    scale = WIDTH / (size * DIAMETER)
    return x * scale, WIDTH - y * scale


@cache
def _empty_board(size: int) -> tuple[str, ...]:
    unit = WIDTH / size
    inner = {"x": unit, "y": unit, "width": WIDTH - 2 * unit, "height": WIDTH - 2 * unit}
    whole = {"x": 0, "y": 0, "width": WIDTH, "height": WIDTH}
    rim = {"x": -2.5, "y": -2.5, "width": WIDTH + 5, "height": WIDTH + 5}
    return (
        tag("rect", "grey-rim", **rim, rx=2, fill="none", stroke=_GREY, stroke_width=5),
        tag("rect", "board grey-band", **whole, fill=_GREY_BAND),
        tag("rect", "inner", **inner, fill=WOOD, stroke=_GREY, stroke_dasharray="5 4"),
        group("coordinates", _coordinates(size), fill=FAINT_INK, font_size=13),
    )


@cache
def _footer(supply: int) -> tuple[str, ...]:
    return (
        tag("rect", "supply", x=-122, y=-17, width=244, height=34, rx=17, fill=WOOD),
        label("supply", f"Supply {supply}", -56, 0),
        _belt_mark(30, 0, 15),
        label("key", "belted", 48, 0, text_anchor="start"),
    )


def _coordinates(size: int) -> Iterator[str]:
    for n in range(0, size + 1, 1 if size <= 24 else 2):
        along = n * WIDTH / size
        yield label("coordinate", str(n), along, WIDTH + 17)
        yield label("coordinate", str(n), -11, WIDTH - along, text_anchor="end")


def _pieces(position: Position) -> Iterator[str]:
    board, fresh = position.board, [target for _, target, _ in position.last_turn]
    for colour in COLOURS:
        for piece in board.pieces(colour):
            yield _piece(board.size, piece, colour, piece in position.belted, piece in fresh)


@lru_cache(maxsize=4096)  # Most pieces look the same from one turn to the next.
def _piece(size: int, piece: Point, colour: str, belted: bool, fresh: bool) -> str:
    radius = WIDTH / size / 2
    x, y = _place(size, piece)
    kind = f"piece {colour}"
    parts = [
        disc("face", colour, x, y, radius - 0.5),
        tag("circle", "dot", cx=x, cy=y, r=radius / 4, fill=_GREY),
    ]
    if belted:
        kind += " belted"
        parts.append(_belt_mark(x, y, radius))
    if fresh:
        kind += " last"
        ring: Attributes = {"fill": "none", "stroke": ACCENT, "stroke_width": radius / 6}
        parts.append(tag("circle", "last-mark", cx=x, cy=y, r=radius / 3, **ring))
    return tag("g", kind, *parts, data_point=format_point(piece))


def _belt_mark(x: float, y: float, radius: float) -> str:
    """A ring of eight links, which shows on either face and without colour."""
    r = 0.7 * radius
    links = f"{0.55 * r:.2f} {0.2354 * r:.2f}"  # together an eighth of the circle
    look: Attributes = {"fill": "none", "stroke": _BELT, "stroke_width": radius / 4.5}
    return tag("circle", "belt", cx=x, cy=y, r=r, **look, stroke_dasharray=links)


def _lifted(position: Position) -> Iterator[str]:
    """The outline of each piece that the last turn took away."""
    board = position.board
    radius = WIDTH / board.size / 2
    targets = [target for _, target, _ in position.last_turn]
    for source, _, _ in position.last_turn:
        if source and source not in targets:
            x, y = _place(board.size, source)
            dots = f"{radius / 6:.2f}"
            yield tag("circle", "lifted", cx=x, cy=y, r=0.9 * radius, stroke_dasharray=dots)


def _range(board: Board, piece: Point) -> Iterator[str]:
    """A piece's range, and a line between each two pieces in it that are in range of each other."""
    unit = WIDTH / board.size
    x, y = _place(board.size, piece)
    yield tag("circle", "reach", cx=x, cy=y, r=1.5 * unit, fill=_RANGE, fill_opacity=0.07)
    members = sorted(board.neighbours(piece))
    grey = touches_grey(piece, board.size)
    for index, member in enumerate(members):
        x, y = _place(board.size, member)
        ends = [_place(board.size, other) for other in members[:index] if in_range(member, other)]
        if grey and touches_grey(member, board.size):
            sides = [(x, (0, y)), (WIDTH - x, (WIDTH, y)), (y, (x, 0)), (WIDTH - y, (x, WIDTH))]
            ends.append(min(sides)[1])
        for x2, y2 in ends:
            yield tag("line", "link", x1=x, y1=y, x2=x2, y2=y2)

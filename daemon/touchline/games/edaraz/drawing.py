"""An Edaraz board as text and as a picture."""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import sqrt
from typing import NamedTuple

from ..picture import ACCENT, FAINT_INK, FILL, INK, WIDTH, WOOD, Drawing, disc, group, label, tag
from ..players import COLOURS
from .board import STONES, Board
from .grid import Grid

_EDGE_WOOD = "#dcb877"
_GRID_LINE = "#a5844a"
_LIFELINE = "#0b7a5c"
_WIDEST_CELL = 68
_ROW_HEIGHT = sqrt(3) / 2
_CORNERS = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))


class Position(NamedTuple):
    """All that a drawing shows."""

    board: Board
    prison: dict[str, int]
    score: tuple[float, float]
    last_move: str | None
    captured: list[str]

    def stones(self, colour: str) -> list[str]:
        return self.board.grid.named(self.board.masks[STONES[colour]])


def draw_text(position: Position) -> list[str]:
    """Black is `X` and White `O`; the last stone is in brackets, and `*` is what it captured."""
    grid = position.board.grid
    marks = dict.fromkeys(grid.cells, " . ") | dict.fromkeys(position.captured, " * ")
    for colour, letter in zip(COLOURS, "XO", strict=True):
        for cell in position.stones(colour):
            marks[cell] = f"({letter})" if cell == position.last_move else f" {letter} "
    places = {grid.coordinates(cell): mark for cell, mark in marks.items()}
    places |= {(x, y): f"{text:>2} " for x, y, text in _coordinate_labels(grid.size)}

    rows = dict.fromkeys(range(-1, 2 * grid.size - 1), "")
    for (x, y), mark in sorted(places.items()):
        rows[y] = rows[y].ljust(4 * x - 2 * y + 2 * grid.size + 2) + mark
    (black, white), prison = position.score, position.prison
    return [
        *(row.rstrip() for row in rows.values()),
        f"X black {black:g}   O white {white:g}   prison: {prison['black']} X, {prison['white']} O",
    ]


def draw_svg(position: Position, explain: str | None) -> Drawing:
    """The picture, with the lifelines of the stone on `explain` if that is given.

    Classes: `cell` (also `edge`), `stone`, `territory` (each also `black` or `white`), `captured`
    and `last`. All of them carry `data-cell`.
    """
    layout = _layout(position.board.grid)
    width = layout.cell_width
    stones = (
        _stone(layout, cell, colour) for colour in COLOURS for cell in position.stones(colour)
    )
    territories = (
        _territory(layout, cell, colour)
        for colour, cells in zip(COLOURS, position.board.territories(), strict=True)
        for cell in layout.grid.named(cells)
    )
    board = [
        *_empty_board(layout),
        group("territories", territories, stroke=INK, stroke_width=0.6),
        group(
            "lifelines",
            _lifelines(position.board, layout, explain) if explain else (),
            stroke=_LIFELINE,
            stroke_width=width / 14,
            fill=_LIFELINE,
        ),
        group("stones", stones),
        group(
            "marks", _marks(position, layout), fill="none", stroke=ACCENT, stroke_width=width / 15
        ),
    ]
    return Drawing(layout.height, board, _prison(**position.prison))


def draw_hint(board: Board, cell: str) -> str:
    """The lifelines of the stone on `cell`, to lay over the picture."""
    layout = _layout(board.grid)
    lines = list(_lifelines(board, layout, cell))
    width = layout.cell_width / 10
    return (
        group("hint", lines, stroke=_LIFELINE, stroke_width=width, fill=_LIFELINE) if lines else ""
    )


class _Layout:
    """Where the cells of one size lie in the picture."""

    def __init__(self, grid: Grid) -> None:
        self.grid, size = grid, grid.size
        self.cell_width = min(_WIDEST_CELL, WIDTH / (2 * size - 1))
        self.height = self.place(0, 2 * size - 2)[1] + 0.3 * self.cell_width

    def place(self, x: int, y: int) -> tuple[float, float]:
        across = x - y / 2 - (self.grid.size - 1) / 2
        return WIDTH / 2 + across * self.cell_width, (y + 1.1) * _ROW_HEIGHT * self.cell_width

    def centre(self, cell: str) -> tuple[float, float]:
        return self.place(*self.grid.coordinates(cell))

    def hexagon(self, cell: str) -> str:
        x, y = self.centre(cell)
        across, down = self.cell_width / 2, self.cell_width * _ROW_HEIGHT / 3
        return " ".join(f"{x + i * across:.1f},{y + j * down:.1f}" for i, j in _CORNERS)


def _coordinate_labels(size: int) -> Iterator[tuple[int, int, str]]:
    """Each column's letter and each row's number, on the place just before its first cell."""
    for n in range(2 * size - 1):
        before = max(0, n - size + 1) - 1
        yield n, before, chr(ord("a") + n)
        yield before, n, str(n + 1)


# A replay draws hundreds of positions that differ in one stone, so the parts are kept.
_layout = cache(_Layout)


@cache
def _empty_board(layout: _Layout) -> tuple[str, ...]:
    grid = layout.grid
    edge = set(grid.named(grid.edge))
    cells = (
        tag(
            "polygon",
            "cell edge" if cell in edge else "cell",
            data_cell=cell,
            points=layout.hexagon(cell),
            fill=_EDGE_WOOD if cell in edge else WOOD,
        )
        for cell in grid.cells
    )
    coordinates = (
        label("coordinate", text, *layout.place(x, y))
        for x, y, text in _coordinate_labels(grid.size)
    )
    font_size = min(17, 0.48 * layout.cell_width)
    return (
        group("cells", cells, stroke=_GRID_LINE, stroke_linejoin="round"),
        group("coordinates", coordinates, fill=FAINT_INK, font_size=font_size),
    )


@cache
def _stone(layout: _Layout, cell: str, colour: str) -> str:
    return disc("stone", colour, *layout.centre(cell), 0.42 * layout.cell_width, data_cell=cell)


@cache
def _territory(layout: _Layout, cell: str, colour: str) -> str:
    side = layout.cell_width / 5
    x, y = layout.centre(cell)
    box = {"x": x - side / 2, "y": y - side / 2, "width": side, "height": side}
    return tag("rect", f"territory {colour}", data_cell=cell, **box, fill=FILL[colour])


def _lifelines(board: Board, layout: _Layout, cell: str) -> Iterator[str]:
    grid = board.grid
    if cell not in grid.cells or not board.at[grid.cells[cell]]:
        return
    x1, y1 = layout.centre(cell)
    for ray in board.lifelines(grid.cells[cell]):
        x2, y2 = layout.centre(grid.names[ray[-1]])
        yield tag("line", "lifeline", x1=x1, y1=y1, x2=x2, y2=y2)
        yield tag("circle", "lifeline", cx=x2, cy=y2, r=layout.cell_width / 12)


def _marks(position: Position, layout: _Layout) -> Iterator[str]:
    """A cross where a stone was just captured, and a ring on the stone just placed."""
    r = layout.cell_width / 5
    for cell in position.captured:
        x, y = layout.centre(cell)
        cross = f"M{x - r:.1f} {y - r:.1f}L{x + r:.1f} {y + r:.1f}"
        cross += f"M{x - r:.1f} {y + r:.1f}L{x + r:.1f} {y - r:.1f}"
        yield tag("path", "captured", data_cell=cell, d=cross, stroke_linecap="round")
    if (last := position.last_move) in layout.grid.cells:
        x, y = layout.centre(last)
        yield tag("circle", "last", data_cell=last, cx=x, cy=y, r=r)


@lru_cache(maxsize=256)
def _prison(black: int, white: int) -> tuple[str, ...]:
    parts = [
        tag("rect", "prison", x=-112, y=-17, width=224, height=34, rx=17, fill=WOOD),
        label("prison", "Prison", -68, 0),
    ]
    for colour, count, x in zip(COLOURS, (black, white), (-14, 52), strict=True):
        parts.append(disc("prisoner", colour, x, 0, 9))
        parts.append(label(f"prisoners {colour}", str(count), x + 15, 0, text_anchor="start"))
    return tuple(parts)

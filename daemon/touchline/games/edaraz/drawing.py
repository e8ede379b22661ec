"""An Edaraz board as text and as a picture."""

from collections.abc import Iterator
from math import sqrt

from ..picture import ACCENT, FAINT_INK, FILL, INK, WIDTH, WOOD, disc, frame, group, label, tag
from .game import Edaraz
from .grid import grid_of

_COLOURS = ("black", "white")
_EDGE_WOOD = "#dcb877"
_GRID_LINE = "#a5844a"
_LIFELINE = "#0b7a5c"
_WIDEST_CELL = 68
_ROW_HEIGHT = sqrt(3) / 2
_CORNERS = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))


def draw_text(game: Edaraz) -> str:
    """Black is `X` and White `O`; the last stone is in brackets, and `*` is what it captured."""
    grid = grid_of(game.size)
    marks = dict.fromkeys(game.cells, " . ") | dict.fromkeys(game.captured, " * ")
    for colour, letter in zip(_COLOURS, "XO", strict=True):
        for cell in game.stones(colour):
            marks[cell] = f"({letter})" if cell == _last_move(game) else f" {letter} "
    places = {grid.coordinates(cell): mark for cell, mark in marks.items()}
    places |= {(x, y): f"{text:>2} " for x, y, text in _coordinate_labels(game.size)}

    rows = dict.fromkeys(range(-1, 2 * game.size - 1), "")
    for (x, y), mark in sorted(places.items()):
        rows[y] = rows[y].ljust(4 * x - 2 * y + 2 * game.size + 2) + mark
    (black, white), prison = game.score(), game.prison
    return "\n".join(
        [
            game.caption,
            *(row.rstrip() for row in rows.values()),
            f"X black {black:g}   O white {white:g}"
            f"   prison: {prison['black']} X, {prison['white']} O",
        ]
    )


def draw_svg(game: Edaraz, explain: str | None = None) -> str:
    """The picture, with the lifelines of the stone on `explain` if that is given.

    Classes: `cell` (also `edge`), `stone`, `territory` (each also `black` or `white`), `captured`
    and `last`. All of them carry `data-cell`.
    """
    layout = _Layout(game.size)
    width, edge = layout.cell_width, set(game.edge_cells)
    cells = (
        tag(
            "polygon",
            "cell edge" if cell in edge else "cell",
            data_cell=cell,
            points=layout.hexagon(cell),
            fill=_EDGE_WOOD if cell in edge else WOOD,
        )
        for cell in game.cells
    )
    coordinates = (
        label("coordinate", text, *layout.place(x, y))
        for x, y, text in _coordinate_labels(game.size)
    )
    stones = (
        disc("stone", colour, *layout.centre(cell), 0.42 * width, data_cell=cell)
        for colour in _COLOURS
        for cell in game.stones(colour)
    )
    board = [
        group("cells", cells, stroke=_GRID_LINE, stroke_linejoin="round"),
        group("coordinates", coordinates, fill=FAINT_INK, font_size=min(17, 0.48 * width)),
        group("territories", _territories(game, layout), stroke=INK, stroke_width=0.6),
        group(
            "lifelines",
            _lifelines(game, layout, explain) if explain else (),
            stroke=_LIFELINE,
            stroke_width=width / 14,
            fill=_LIFELINE,
        ),
        group("stones", stones),
        group("marks", _marks(game, layout), fill="none", stroke=ACCENT, stroke_width=width / 15),
    ]
    return frame(game, layout.height, board, _prison(game))


def draw_hint(game: Edaraz, cell: str) -> str:
    """The lifelines of the stone on `cell`, to lay over the picture."""
    layout = _Layout(game.size)
    lines = list(_lifelines(game, layout, cell)) if cell in layout.grid.cells else []
    width = layout.cell_width / 10
    return (
        group("hint", lines, stroke=_LIFELINE, stroke_width=width, fill=_LIFELINE) if lines else ""
    )


class _Layout:
    """Where the cells of one size lie in the picture."""

    def __init__(self, size: int) -> None:
        self.grid = grid_of(size)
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


def _last_move(game: Edaraz) -> str | None:
    return game.history[-1].partition(" ")[2] if game.history else None


def _territories(game: Edaraz, layout: _Layout) -> Iterator[str]:
    side = layout.cell_width / 5
    for colour, cells in game.territory().items():
        for cell in cells:
            x, y = layout.centre(cell)
            box = {"x": x - side / 2, "y": y - side / 2, "width": side, "height": side}
            yield tag("rect", f"territory {colour}", data_cell=cell, **box, fill=FILL[colour])


def _lifelines(game: Edaraz, layout: _Layout, cell: str) -> Iterator[str]:
    x1, y1 = layout.centre(cell)
    for line in game.lifelines(cell):
        x2, y2 = layout.centre(line[-1])
        yield tag("line", "lifeline", x1=x1, y1=y1, x2=x2, y2=y2)
        yield tag("circle", "lifeline", cx=x2, cy=y2, r=layout.cell_width / 12)


def _marks(game: Edaraz, layout: _Layout) -> Iterator[str]:
    """A cross where a stone was just captured, and a ring on the stone just placed."""
    r = layout.cell_width / 5
    for cell in game.captured:
        x, y = layout.centre(cell)
        cross = f"M{x - r:.1f} {y - r:.1f}L{x + r:.1f} {y + r:.1f}"
        cross += f"M{x - r:.1f} {y + r:.1f}L{x + r:.1f} {y - r:.1f}"
        yield tag("path", "captured", data_cell=cell, d=cross, stroke_linecap="round")
    if (last := _last_move(game)) in layout.grid.cells:
        x, y = layout.centre(last)
        yield tag("circle", "last", data_cell=last, cx=x, cy=y, r=r)


def _prison(game: Edaraz) -> Iterator[str]:
    yield tag("rect", "prison", x=-112, y=-17, width=224, height=34, rx=17, fill=WOOD)
    yield label("prison", "Prison", -68, 0)
    for colour, x in zip(_COLOURS, (-14, 52), strict=True):
        yield disc("prisoner", colour, x, 0, 9)
        yield label(f"prisoners {colour}", str(game.prison[colour]), x + 15, 0, text_anchor="start")

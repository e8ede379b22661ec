"""What the games' SVG pictures have in common: the palette, the frame and the score line.

A picture is meant to be pasted into a page, any number of times. So it has no ids, styles or
scripts, and its colours are presentation attributes, which any CSS rule overrides.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import ClassVar, NamedTuple, Protocol

from .options import Rules

Attributes = dict[str, float | str]

WIDTH = 640
"""A board spans x from 0 to WIDTH, and starts at y = 0."""

PAPER = "#faf7f0"
INK = "#26221c"
FAINT_INK = "#6f6656"
WOOD = "#ecd3a0"
ACCENT = "#c8371f"
FILL = {"black": "#1f2024", "white": "#ffffff"}

_SIDE, _HEAD, _FOOT = 36, 58, 76
_GLYPH_WIDTH = 0.61  # of a monospaced font's size


class Framed(Protocol):
    """What the frame shows of a game."""

    name: ClassVar[str]
    rules: Rules

    @property
    def caption(self) -> str: ...
    @property
    def keeps_score(self) -> bool: ...
    def score(self) -> tuple[float, float]: ...


class Drawing(NamedTuple):
    """What goes inside the frame."""

    height: float
    board: Iterable[str]
    footer: Iterable[str]


def tag(name: str, kind: str, *children: str, **attributes: float | str) -> str:
    """An element of the class `kind`. Write `stroke_width` for `stroke-width`."""
    words = [name, f'class="{kind}"']
    for key, value in attributes.items():
        written = escape(value) if isinstance(value, str) else f"{round(value, 2):g}"
        words.append(f'{key.replace("_", "-")}="{written}"')
    start = " ".join(words)
    return f"<{start}>{''.join(children)}</{name}>" if children else f"<{start}/>"


def group(kind: str, children: Iterable[str], **attributes: float | str) -> str:
    return tag("g", kind, *_on_lines(children), **attributes)


def _on_lines(elements: Iterable[str]) -> list[str]:
    text = "\n".join(["", *elements])
    return [text] if text else []


def label(kind: str, text: str, x: float, y: float, **attributes: float | str) -> str:
    """Text that is centred on the height `y`."""
    return tag("text", kind, escape(text), x=x, y=y, dy="0.35em", **attributes)


def disc(kind: str, colour: str, x: float, y: float, r: float, **attributes: float | str) -> str:
    """A stone or piece."""
    look: Attributes = {"fill": FILL[colour], "stroke": INK, "stroke_width": min(1.2, r / 10)}
    return tag("circle", f"{kind} {colour}", cx=x, cy=y, r=r, **attributes, **look)


def frame(game: Framed, height: float, board: Iterable[str], footer: Iterable[str] = ()) -> str:
    """The whole picture. `footer` goes between the scores, with its origin in the middle."""
    box = {"width": WIDTH + 2 * _SIDE, "height": round(height) + _HEAD + _FOOT}
    footer = [*(_scores(*game.score()) if game.keeps_score else ()), *footer]
    size: Attributes = {"data_size": game.rules["size"]} if "size" in game.rules else {}
    parts = [
        tag("rect", "paper", x=-_SIDE, y=-_HEAD, **box, rx=12, fill=PAPER),
        label("caption", game.caption, WIDTH / 2, 26 - _HEAD, font_size=19, font_weight=600),
        *board,
        group("footer", footer, transform=f"translate({WIDTH // 2} {height + 48:.0f})"),
    ]
    return tag(
        "svg",
        f"touchline {game.name}",
        *_on_lines(parts),
        "\n",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{-_SIDE} {-_HEAD} {box['width']} {box['height']}",
        **box,
        role="img",
        aria_label=game.caption,
        **size,
        font_family="system-ui, sans-serif",
        font_size=16,
        text_anchor="middle",
        fill=INK,
    )


@lru_cache(maxsize=256)
def _scores(black: float, white: float) -> tuple[str, ...]:
    return (
        disc("key", "black", 10 - WIDTH / 2, 0, 10),
        label("score black", f"Black {black:g}", 28 - WIDTH / 2, 0, text_anchor="start"),
        disc("key", "white", WIDTH / 2 - 10, 0, 10),
        label("score white", f"White {white:g}", WIDTH / 2 - 28, 0, text_anchor="end"),
    )


def frame_text(game: Framed, lines: Sequence[str]) -> str:
    """The picture of a game that draws its board only as text."""
    columns = max(map(len, lines), default=1)
    size = min(28, WIDTH / (_GLYPH_WIDTH * columns))
    left = (WIDTH - columns * _GLYPH_WIDTH * size) / 2
    rows = (
        label("row", line.replace(" ", "\N{NO-BREAK SPACE}"), left, 1.3 * size * (n + 0.5))
        for n, line in enumerate(lines)
    )
    text = group("text", rows, font_family="monospace", font_size=size, text_anchor="start")
    return frame(game, 1.3 * size * len(lines), [text])

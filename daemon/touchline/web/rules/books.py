"""The rule books, read from Markdown."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

# A wheel carries a copy of the repository's `seeds/`.
_PACKAGED = Path(__file__).with_name("books")
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[4] / "seeds"


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


class Book(NamedTuple):
    contents: list[Heading]
    html: Markup


@cache
def games_with_books() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.md"))


@cache
def read_book(game: str) -> Book:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse((FOLDER / f"{game}.md").read_text(encoding="utf-8"))
    contents = _anchor_headings(tokens)
    return Book(contents, Markup(markdown.renderer.render(tokens, markdown.options, {})))


def _anchor_headings(tokens: Sequence[Token]) -> list[Heading]:
    """Give each heading the id that GitHub would, since the books' own links use those."""
    headings = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            text = tokens[index + 1].content
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            token.attrSet("id", anchor)
            headings.append(Heading(int(token.tag[1]), text, anchor))
    return headings

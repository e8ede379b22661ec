"""Reading a TOML file of settings, and pointing at the line of whatever is wrong in it."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from touchline.errors import UserError
from touchline_protocol.messages import printable

from .files import read_lines
from .values import BadSetting

T = TypeVar("T")

_STRING_OR_SPACE = re.compile(
    r'''("""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"'''
    r"""|'''.*?'{3,5}|'[^'\n]*')|#[^\n]*|[^\S\n]""",
    re.DOTALL,
)


def read_toml(path: Path, read: Callable[[dict[str, Any]], T]) -> T:
    """What `read` makes of the file's table. Raises UserError."""
    # TOML refuses the odd spaces that come with pasting from a web page. Strings keep theirs.
    text = _STRING_OR_SPACE.sub(lambda found: found[1] or " ", "\n".join(read_lines(path)))
    try:
        given = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid TOML: {printable(str(error))}") from None
    try:
        return read(given)
    except BadSetting as error:
        raise UserError(f"{path}:{_line_of(error.place, text)}: {printable(str(error))}") from None


def _line_of(place: tuple[str, ...], text: str) -> int:
    """The line that sets this key, or else the nearest table around it. tomllib keeps no lines."""
    best, depth = 1, 0
    header: list[str] = []
    wanted = [key.lower() for key in place]
    for number, line in enumerate(text.split("\n"), 1):
        if match := re.match(r"\[+([^]]+)]|([^=#]+)=", line.strip()):
            keys = [key.strip(" \t\"'").lower() for key in (match[1] or match[2]).split(".")]
            if match[1]:
                header, keys = keys, []
            path = (header + keys)[: len(wanted)]
            if path == wanted[: len(path)] and len(path) > depth:
                best, depth = number, len(path)
    return best

"""Belt turns as text."""

import re
from collections.abc import Iterable

from ..errors import MalformedMove, quote
from ..numerals import NUMBER
from .geometry import Point, format_point, parse_point

# From where to where; None is the supply.
Relocation = tuple[Point | None, Point | None]
# A relocation that was made, and the colour that the piece had on the board before it.
Step = tuple[Point | None, Point | None, str]

_POINT = f"{NUMBER},{NUMBER}"
_RELOCATION = f"(?:(?:off|{_POINT})>(?:off|{_POINT})|{_POINT})"


def parse_turn(text: str) -> tuple[str, list[Relocation]]:
    """The canonical turn and its relocations, of which three are enough to be too many."""
    turn = text.lower()
    parts = turn.split(";", 3)
    # A surplus can be a megabyte long, and all that matters is whether it is well-formed.
    if len(parts) > 3 and not re.fullmatch(f"{_RELOCATION}(?:;{_RELOCATION})*+", parts.pop()):
        raise _malformed(text)
    relocations = []
    for part in parts:
        start, arrow, end = part.rpartition(">")
        try:
            source = parse_point(start) if arrow and start != "off" else None
            target = None if arrow and end == "off" else parse_point(end)
        except MalformedMove:
            raise _malformed(text) from None
        relocations.append((source, target))
    return format_turn(relocations), relocations


def format_turn(relocations: Iterable[Relocation]) -> str:
    written = ""
    for source, target in relocations:
        start = format_point(source) if source else "off"
        end = format_point(target) if target else "off"
        written += f";{start}>{end}"
    return written[1:]


def describe_turn(steps: Iterable[Step], mover: str, *, recolor: bool) -> str:
    """What a turn did, in a player's words."""
    deeds = [_describe_step(step, mover, recolor) for step in steps]
    return ", then ".join(filter(None, deeds)) or "passed"


def _describe_step(step: Step, mover: str, recolor: bool) -> str:
    source, target, colour = step
    start, end = (f"({format_point(p).replace(',', ', ')})" if p else "" for p in (source, target))
    if not source:
        return f"placed a piece at {end}" if target else ""
    piece = f"the {'' if colour == mover else colour + ' '}piece at {start}"
    if not target:
        return f"returned {piece} to the supply"
    if colour != mover and recolor:
        return f"captured {piece}" + ("" if target == source else f" and moved it to {end}")
    return "" if target == source else f"moved {piece} to {end}"


def _malformed(text: str) -> MalformedMove:
    return MalformedMove(
        f"{quote(text)} is not a Belt move: use FROM>TO or two of them joined by ';',"
        " where a place is off, or x,y with at most three decimals"
    )

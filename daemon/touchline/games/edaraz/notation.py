"""Edaraz moves as text."""

import re
from functools import cache

from ..errors import MalformedMove, quote
from ..numerals import read_integer
from .grid import grid_of

# A verb and its argument: ("place", cell), ("komi", 5), ("side", "white") or ("release", None).
# A placement off the board has the name of the cell in place of its number.
Action = tuple[str, int | str | None]

_WORDS: dict[str, Action] = {
    **{verb: (verb, None) for verb in ("release", "propose", "accept", "decline")},
    "side:black": ("side", "black"),
    "side:white": ("side", "white"),
}
_DEEDS = {
    "release": "released a prisoner",
    "propose": "proposed to end the game and count",
    "accept": "agreed to end the game",
    "decline": "declined to end the game",
    "resign": "resigned",
    "side:black": "took Black",
    "side:white": "took White",
}


@cache
def common_moves(size: int) -> dict[str, tuple[str, Action]]:
    """What `parse_move` gives for the cells and the words, ready to be looked up."""
    cells: dict[str, Action] = {name: ("place", cell) for name, cell in grid_of(size).cells.items()}
    return {move: (move, action) for move, action in (cells | _WORDS).items()}


def parse_move(text: str, size: int) -> tuple[str, Action]:
    """The canonical move and its action."""
    move = text.lower() if text.isascii() else ""
    common = common_moves(size)
    if move in common:
        return common[move]
    if re.fullmatch("[a-z][0-9]{1,32}", move):
        name = f"{move[0]}{int(move[1:])}"
        return common.get(name, (name, ("place", name)))
    if move.startswith("komi:") and (komi := read_integer(move.removeprefix("komi:"))) is not None:
        return f"komi:{komi}", ("komi", komi)
    raise MalformedMove(
        f"{quote(text)} is not an Edaraz move: use a cell like e5, release, propose, accept,"
        " decline, resign, komi:N, side:black or side:white"
    )


def describe_move(move: str, captured: list[str]) -> str:
    """What a canonical move did, in a player's words."""
    if move in _DEEDS:
        return _DEEDS[move]
    if move.startswith("komi:"):
        return f"set a komi of {move.removeprefix('komi:')}"
    if len(captured) > 3:
        return f"played {move} and captured {len(captured)} stones"
    return f"played {move} and captured {', '.join(captured)}" if captured else f"played {move}"

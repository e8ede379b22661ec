"""Who can be to move: a colour, or `first` and `second` until sides are chosen."""

from .errors import MalformedMove, quote

COLOURS = ("black", "white")

_OPPONENTS = {"black": "white", "white": "black", "first": "second", "second": "first"}
_SPELLINGS = {"b": "black", "w": "white"} | {who: who for who in _OPPONENTS}


def parse_who(text: str) -> str:
    """Read `b`, `w`, `black`, `white`, `first` or `second`, in any letter case."""
    who = _SPELLINGS.get(text.lower()) if text.isascii() else None
    if who is None:
        raise MalformedMove(f"{quote(text)} is not a player: use black, white, first or second")
    return who


def opponent(colour: str) -> str:
    """The other player."""
    return _OPPONENTS[colour]

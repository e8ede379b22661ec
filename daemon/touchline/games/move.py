"""A move together with its player."""

from typing import NamedTuple

from .errors import MalformedMove, quote
from .players import parse_who

# A move that every wire format can carry: `#` starts a comment, and `{"'` a verbatim argument.
WORD = r"""(?![{"'])[!"$-~]{1,200}"""


class Move(NamedTuple):
    """`Move("black", "e5")`, which records and histories write as `black e5`."""

    who: str
    text: str

    def __str__(self) -> str:
        return f"{self.who} {self.text}"

    @classmethod
    def parse(cls, entry: str) -> "Move":
        """Read `WHO MOVE`. Whether the move is in a game's notation is for that game to say."""
        words = entry.split()
        if len(words) != 2:
            raise MalformedMove(f"{quote(entry)} is not of the form WHO MOVE")
        return cls(parse_who(words[0]), words[1])

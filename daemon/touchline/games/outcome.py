"""How a game ended."""

from typing import NamedTuple

from .errors import MalformedMove, quote, suggest
from .numerals import read_thousandths

# What follows `B+` or `W+`, for the reasons that need no count.
_MARKS = {
    "no-action": "",
    "resign": "R",
    "time": "T",
    "illegal": "F",
    "protocol": "F",
    "crash": "F",
}
_COUNTED = ("agreed", "limit")
_REASONS = (*_MARKS, *_COUNTED, "aborted")
_WINNERS = {"B+": "black", "W+": "white"}
_BEATEN_BY = {"black": "W+", "white": "B+", "first": "W+", "second": "B+"}


class Outcome(NamedTuple):
    """A result such as `B+3.5`, and its reason, such as `agreed`."""

    result: str
    reason: str

    @property
    def winner(self) -> str | None:
        """The winning colour, or None in a drawn or void game."""
        return _WINNERS.get(self.result[:2])

    @classmethod
    def forfeit(cls, loser_colour: str, reason: str) -> "Outcome":
        """A loss without a count: `resign`, `time`, `illegal`, `protocol`, `crash`, `no-action`.

        Until sides are chosen, `first` counts as Black.
        """
        return cls(_BEATEN_BY[loser_colour] + _MARKS[reason], reason)

    @classmethod
    def by_count(cls, black: float, white: float, reason: str) -> "Outcome":
        """A win for the higher score, or a draw: `agreed` or `limit`."""
        if black == white:
            return cls("0", reason)
        margin = f"{abs(black - white):.1f}".removesuffix(".0")
        return cls(("B+" if black > white else "W+") + margin, reason)

    @classmethod
    def parse(cls, result: str, reason: str) -> "Outcome":
        """Read a result and a reason that go together, in any letter case."""
        text, reason = result.upper(), reason.lower()
        if reason not in _REASONS:
            raise MalformedMove(f"{quote(reason)} is not a reason; {suggest(reason, _REASONS)}")
        if reason in _COUNTED:
            if text == "0":
                return cls(text, reason)
            margin = read_thousandths(text[2:]) or 0
            if text[:2] in _WINNERS and margin > 0 and margin % 500 == 0:
                return cls(f"{text[:2]}{margin // 1000}{'.5' if margin % 1000 else ''}", reason)
            allowed = ["B+3.5", "W+12", "0"]
        else:
            allowed = [side + _MARKS[reason] for side in _WINNERS] if reason in _MARKS else ["Void"]
            for spelling in allowed:
                if text == spelling.upper():
                    return cls(spelling, reason)
        raise MalformedMove(
            f"{reason} goes with a result like {' or '.join(allowed)}, not {quote(result)}"
        )

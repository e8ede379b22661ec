"""How a game ended."""

from typing import NamedTuple

from .errors import MalformedMove, quote, suggest
from .numerals import read_thousandths
from .players import opponent

# What follows `B+` or `W+`, for the reasons that need no count.
_MARKS = {
    "no-action": "",
    "resign": "R",
    "adjudicated": "R",
    "time": "T",
    "illegal": "F",
    "protocol": "F",
    "crash": "F",
}
FORFEITS = ("time", "illegal", "protocol", "crash")
"""The reasons that are a bot's fault."""
_COUNTED = ("agreed", "limit")
REASONS = (*_MARKS, *_COUNTED, "aborted")
"""Those that every game has. Any other is a game's own."""
_WINNERS = {"B+": "black", "W+": "white"}
_BEATEN_BY = {"black": "W+", "white": "B+", "first": "W+", "second": "B+"}

# Each reason by itself, and as the end of a sentence about the loser.
_WORDS = {
    "no-action": ("no move left", "had no move left"),
    "resign": ("resignation", "resigned"),
    "adjudicated": ("adjudication", ""),
    "time": ("out of time", "ran out of time"),
    "illegal": ("illegal move", "made an illegal move"),
    "protocol": ("protocol error", "broke the protocol"),
    "crash": ("crash", "crashed"),
    "agreed": ("agreed count", ""),
    "limit": ("turn limit", ""),
}


def describe_reason(reason: str) -> str:
    """`time` as `out of time`."""
    return _WORDS[reason][0] if reason in _WORDS else reason.replace("-", " ")


class Outcome(NamedTuple):
    """A result such as `B+3.5`, and its reason, such as `agreed`."""

    result: str
    reason: str

    @property
    def winner(self) -> str | None:
        """The winning colour, or None in a drawn or void game."""
        return _WINNERS.get(self.result[:2])

    @property
    def margin(self) -> float | None:
        """By how much the count was won: 0 in a draw, and None if there was no count."""
        thousandths = 0 if self.result == "0" else read_thousandths(self.result[2:])
        return None if thousandths is None else thousandths / 1000

    def describe(self, black: str = "Black", white: str = "White") -> str:
        """In a player's words, with no full stop: `White won: Black ran out of time`."""
        why = describe_reason(self.reason)
        if self.winner is None:
            return f"{'Drawn' if self.result == '0' else 'No result'} ({why})"
        winner, loser = (black, white) if self.winner == "black" else (white, black)
        if self.margin:
            return f"{winner} won by {self.result[2:]} ({why})"
        if deed := _WORDS.get(self.reason, ("", ""))[1]:
            return f"{winner} won: {loser} {deed}"
        return f"{winner} won by {why}"

    @classmethod
    def win(cls, winner_colour: str, reason: str) -> "Outcome":
        """A win without a count, for a game's own reason, such as `connection`."""
        return cls(_BEATEN_BY[opponent(winner_colour)] + _MARKS.get(reason, ""), reason)

    @classmethod
    def draw(cls, reason: str) -> "Outcome":
        """A draw, for a game's own reason, such as `repetition`."""
        return cls("0", reason)

    @classmethod
    def forfeit(cls, loser_colour: str, reason: str) -> "Outcome":
        """A loss without a count: `resign`, `adjudicated`, `no-action` or one of `FORFEITS`.

        Until sides are chosen, `first` counts as Black.
        """
        return cls(_BEATEN_BY[loser_colour] + _MARKS[reason], reason)

    @classmethod
    def by_count(cls, black: float, white: float, reason: str) -> "Outcome":
        """A win for the higher score, or a draw: `agreed`, `limit` or a game's own reason."""
        if black == white:
            return cls("0", reason)
        margin = f"{abs(black - white):.1f}".removesuffix(".0")
        return cls(("B+" if black > white else "W+") + margin, reason)

    @classmethod
    def parse(cls, result: str, reason: str) -> "Outcome":
        """Read a result and a reason that go together, in any letter case."""
        text, reason = result.upper(), reason.lower()
        if reason not in REASONS:
            raise MalformedMove(f"{quote(reason)} is not a reason; {suggest(reason, REASONS)}")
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

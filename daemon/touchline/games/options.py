"""Reading a game's description: its name, then `KEY=VALUE` words."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from .errors import BadOption, UnknownGame, quote, suggest
from .numerals import read_integer

Rules = Mapping[str, int | str]
Choices = Mapping[str, range | tuple[str, ...]]

_HIGHEST_LIMIT = 1_000_000_000


class Variation(NamedTuple):
    """A short game that reaches one of the rarer rules, for `check` and `check-game` to play."""

    title: str
    turns: int
    """The game's `limit`."""
    options: Rules = MappingProxyType({})
    first: bool = True
    """Whether the bot under test is the first player."""
    wish: str | None = None
    """A move for its opponent to make as soon as it can."""
    all_phases: bool = False
    """Whether it is only for a bot that lists `all_phases`."""


def parse_description(text: str) -> tuple[str, dict[str, str]]:
    """Split `Belt SIZE=9` into `("belt", {"size": "9"})`, without judging the names."""
    words = text.lower().split()
    if not words:
        raise UnknownGame("no game is named")
    options: dict[str, str] = {}
    for word in words[1:]:
        key, equals, value = word.partition("=")
        if not equals:
            raise BadOption(key, f"{quote(word)} is not of the form KEY=VALUE")
        if key in options:
            raise BadOption(key, f"{quote(key)} is given twice")
        options[key] = value
    return words[0], options


class Options:
    """What a user asked for. A game reads each of its options once, which builds its `rules`."""

    def __init__(self, given: Mapping[str, int | str]) -> None:
        self._given = {key.lower(): value for key, value in given.items()}
        self.rules: dict[str, int | str] = {}
        self.choices: dict[str, range | tuple[str, ...]] = {}

    def number(self, key: str, default: int, lowest: int, highest: int) -> int:
        """Read a whole number."""
        given = self._given.get(key, default)
        value = given if type(given) is int else read_integer(str(given))
        if value is None or not lowest <= value <= highest:
            allowed = f"a whole number from {lowest} to {highest}"
            raise BadOption(key, f"{key} must be {allowed}, not {_show(given)}")
        self.rules[key], self.choices[key] = value, range(lowest, highest + 1)
        return value

    def word(self, key: str, default: str, *others: str) -> str:
        """Read one of a few words."""
        given = self._given.get(key, default)
        allowed = (default, *others)
        if not isinstance(given, str) or given.lower() not in allowed:
            raise BadOption(key, f"{key} must be {' or '.join(allowed)}, not {_show(given)}")
        self.rules[key], self.choices[key] = given.lower(), allowed
        return given.lower()

    def finish(self, game: str) -> int:
        """Read `limit`, which every game has, and refuse whatever is left."""
        limit = self.number("limit", 0, 0, _HIGHEST_LIMIT)
        for key in self._given:
            if key not in self.rules:
                hint = suggest(key, list(self.rules))
                raise BadOption(key, f"{game} has no option {quote(key)}; {hint}")
        return limit


def _show(given: int | str) -> str:
    # Python refuses to print an integer of thousands of digits.
    if isinstance(given, int) and given.bit_length() > 128:
        return "a number that long"
    return quote(str(given))

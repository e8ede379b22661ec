"""Reading a game's description: its name, then `KEY=VALUE` words."""

from collections.abc import Mapping

from .errors import BadOption, UnknownGame, quote, suggest
from .numerals import read_integer

Rules = Mapping[str, int | str]

_HIGHEST_LIMIT = 1_000_000_000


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
        self._rules: dict[str, int | str] = {}

    def number(self, key: str, default: int, lowest: int, highest: int) -> int:
        """Read a whole number."""
        given = self._given.get(key, default)
        value = given if type(given) is int else read_integer(str(given))
        if value is None or not lowest <= value <= highest:
            allowed = f"a whole number from {lowest} to {highest}"
            raise BadOption(key, f"{key} must be {allowed}, not {_show(given)}")
        self._rules[key] = value
        return value

    def word(self, key: str, default: str, *others: str) -> str:
        """Read one of a few words."""
        given = self._given.get(key, default)
        allowed = (default, *others)
        if not isinstance(given, str) or given.lower() not in allowed:
            raise BadOption(key, f"{key} must be {' or '.join(allowed)}, not {_show(given)}")
        self._rules[key] = value = given.lower()
        return value

    def finish(self, game: str) -> Rules:
        """Read `limit`, which every game has, and refuse whatever is left."""
        self.number("limit", 0, 0, _HIGHEST_LIMIT)
        for key in self._given:
            if key not in self._rules:
                hint = suggest(key, list(self._rules))
                raise BadOption(key, f"{game} has no option {quote(key)}; {hint}")
        return self._rules


def _show(given: int | str) -> str:
    # Python refuses to print an integer of thousands of digits.
    if isinstance(given, int) and given.bit_length() > 128:
        return "a number that long"
    return quote(str(given))

"""Reading the arguments that several commands take."""

from collections.abc import Sequence

from touchline.games.errors import quote, suggest
from touchline.players.entrant import NAME, NAME_RULE
from touchline_protocol.messages import Failure


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise Failure("syntax error", f"a name is {NAME_RULE}, not {quote(name)}")


def read_options(options: Sequence[str], keys: Sequence[str]) -> dict[str, str]:
    """Read words of the form KEY=VALUE, each with another of these keys."""
    given: dict[str, str] = {}
    for option in options:
        key, equals, value = option.lower().partition("=")
        key = key.replace("_", "-")
        if not equals:
            raise Failure("syntax error", f"{quote(option)} is not of the form KEY=VALUE")
        if key not in keys:
            raise Failure("unacceptable option", f"no key {quote(key)}; {suggest(key, keys)}")
        if key in given:
            raise Failure("unacceptable option", f"{key} is given twice")
        given[key] = value
    return given

"""A table of commands. It serves both wire formats, and gives `list_commands` and `help`."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from .limits import NUMBER_CHARACTERS
from .messages import Failure, Lines, shorten

Context = TypeVar("Context")
Handler = TypeVar("Handler", bound=Callable[..., Any])


class Command(NamedTuple):
    usage: str
    handler: Callable[..., Any]
    fewest: int
    most: int

    @property
    def summary(self) -> str:
        return " ".join((self.handler.__doc__ or "").split())


class CommandTable(Generic[Context]):
    """Handlers take a context, then the arguments as text. A docstring is the command's help."""

    def __init__(self, *included: "CommandTable[Context]") -> None:
        self._commands: dict[str, Command] = {}
        for table in included:
            self._commands |= table._commands

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._commands

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.values())

    def add(self, usage: str) -> Callable[[Handler], Handler]:
        """Register a handler. In `usage`, `[X]` is optional and `X...` may repeat."""
        name, *parameters = usage.split()
        fewest = sum(not parameter.startswith("[") for parameter in parameters)
        most = sys.maxsize if "..." in usage else len(parameters)

        def register(handler: Handler) -> Handler:
            self._commands[name] = Command(usage, handler, fewest, most)
            return handler

        return register

    def names(self) -> Lines:
        return Lines(self._commands)

    def find(self, name: str) -> Command:
        if command := self._commands.get(name) or self._commands.get(name.lower()):
            return command
        from difflib import get_close_matches

        nearest = get_close_matches(name[:40].lower(), self._commands, n=1)
        hint = f"did you mean {nearest[0]}?" if nearest else "see list_commands"
        raise Failure("unknown command", f"{shorten(name, 40)}; {hint}")

    def run(self, context: Context, name: str, args: Sequence[str]) -> Any:
        usage, handler, fewest, most = self.find(name)
        if not fewest <= len(args) <= most:
            raise Failure("syntax error", f"usage: {usage}")
        return handler(context, *args)


def number(text: str) -> float:
    """Read an argument that is a decimal number."""
    if len(text) > NUMBER_CHARACTERS or not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)", text):
        raise Failure("syntax error", f"'{shorten(text, 40)}' is not a number")
    return float(text)


def whole_number(text: str) -> int:
    """Read an argument that is a whole number: `5` or `5.0`."""
    value = number(text)
    if not value.is_integer():
        raise Failure("syntax error", f"{text} is not a whole number")
    return int(value)

"""The options that a bot declares, and the values that a user gives them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.games.errors import quote, suggest
from touchline.store.record import OptionValue
from touchline_protocol.messages import Call, Reply
from touchline_protocol.text import render

_NAME = r"""(?![{"'])[!"$-~]{1,64}"""  # One word, which a request can carry as it is.
_TRUTHS = {"true": True, "on": True, "yes": True, "1": True}
_TRUTHS |= {"false": False, "off": False, "no": False, "0": False}
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "text"}
_LARGEST = 2**63 - 1


class Option(Struct, frozen=True):
    """One entry of a bot's reply to `options`."""

    name: str
    type: Literal["int", "float", "bool", "string"]
    default: OptionValue
    min: int | float | None = None
    max: int | float | None = None

    def convert(self, given: OptionValue) -> OptionValue:
        """A user's value, which may still be text, in this option's type. Raises ValueError."""
        value = self._read(given)
        if isinstance(value, bool | str):
            return value
        if (self.min is not None and value < self.min) or (
            self.max is not None and value > self.max
        ):
            raise ValueError(f"must be {self._range()}, not {render(value)}")
        return value

    def _read(self, given: OptionValue) -> OptionValue:
        text = render(given)
        if self.type == "string":
            if "#" in text or not text.isprintable():
                raise ValueError("cannot hold # or a control character, which no request can carry")
            if text != " ".join(text.split()):
                raise ValueError("cannot have a space at either end, or two in a row")
            return text
        if self.type == "bool" and text.lower() in _TRUTHS:
            return _TRUTHS[text.lower()]
        if self.type != "bool" and (number := _number(text)) is not None:
            if self.type == "float":
                return float(number)
            if number == int(number) and abs(number) <= _LARGEST:
                return int(number)
        raise ValueError(f"must be {_KINDS[self.type]}, not {quote(text)}")

    def _range(self) -> str:
        if self.min is None:
            return f"at most {render(self.max)}"
        if self.max is None:
            return f"at least {render(self.min)}"
        return f"from {render(self.min)} to {render(self.max)}"


def _number(text: str) -> int | float | None:
    try:
        if not math.isfinite(float(text)):
            return None
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return None


def setting(name: str, value: OptionValue) -> Call:
    """The request that sets an option."""
    return "set_option", name, render(value) if isinstance(value, bool) else value


def read_options(reply: Reply) -> dict[str, Option]:
    """A reply to `options`, by name. Raises ValueError, saying what is wrong with it."""
    if not reply.ok:
        raise ValueError("it was refused")
    try:
        if isinstance(reply.value, str | bytes):
            listed = msgspec.json.decode(reply.value or "[]", type=list[Option])
        else:
            listed = msgspec.convert(reply.value or [], list[Option])
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    options: dict[str, Option] = {}
    for option in listed:
        if not re.fullmatch(_NAME, option.name):
            raise ValueError(f"{quote(option.name)} is not one word of printable ASCII without #")
        if option.name in options:
            raise ValueError(f"{option.name} is declared twice")
        try:
            options[option.name] = replace(option, default=option._read(option.default))
        except ValueError as error:
            raise ValueError(f"the default of {option.name} {error}") from None
    return options


def check_values(
    bot: str, declared: Mapping[str, Option], given: Iterable[tuple[str, OptionValue]]
) -> dict[str, OptionValue]:
    """The values that a user gave, each in its option's type. Raises UserError."""
    values = {}
    for name, value in given:
        if name not in declared:
            hint = suggest(name, list(declared)) if declared else "it declares none"
            raise UserError(f"{bot} has no option {quote(name)}; {hint}")
        try:
            values[name] = declared[name].convert(value)
        except ValueError as error:
            raise UserError(f"{bot}'s option {name} {error}") from None
    return values

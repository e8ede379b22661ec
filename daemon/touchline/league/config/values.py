"""Values as people type them, as text or as TOML's types. Each reader raises ValueError."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from touchline.errors import UserError
from touchline.games.errors import quote, suggest
from touchline.processes.usage import MEASURABLE

T = TypeVar("T")


class BadSetting(UserError):
    """`place` is the path of keys that leads to the setting."""

    def __init__(self, place: tuple[str, ...], cause: str) -> None:
        super().__init__(f"{'.'.join(place)}: {cause}")
        self.place = place
        self.cause = cause


class Settings:
    """A table of values, read one by one. A mistake becomes a BadSetting that names its key."""

    def __init__(self, given: Mapping[str, Any], place: tuple[str, ...] = ()) -> None:
        self._given = {key: value for key, value in given.items() if value is not None}
        self._place = place
        self._known: list[str] = []

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        """Read a setting, spelt with `_` or `-`, if it was given."""
        self._known.append(key)
        spellings = [given for given in self._given if given.replace("-", "_") == key]
        if not spellings:
            return None
        with self.blaming(spellings[-1]):
            if len(spellings) > 1:
                raise ValueError(f"it is given twice, also as {spellings[0]}")
            return read(self._given[spellings[0]])

    def get_or(self, key: str, read: Callable[[Any], T], default: T) -> T:
        value = self.get(key, read)
        return default if value is None else value

    def choice(self, key: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        return self.get_or(key, lambda value: one_of(value, choices), choices[0])

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise BadSetting((*self._place, key), str(error)) from None

    def refuse_the_rest(self) -> None:
        for key in self._given:
            if key.replace("-", "_") not in self._known:
                hint = suggest(key.lower(), self._known)
                raise BadSetting((*self._place, key), f"there is no such key; {hint}")


def written(value: object) -> str:
    """As it would be typed on a command line, where a list is joined by commas."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected some text, not {quote(str(value))}")
    return value.strip()


def path(value: object, folder: Path) -> Path:
    return folder / os.path.expanduser(text(value))  # noqa: PTH111 - Path raises on ~nobody-here


def table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table like {{ key = value }}, not {quote(str(value))}")
    return value


def one_of(value: object, choices: Sequence[str]) -> str:
    word = re.sub("[ _]", "-", text(value).lower())
    if word not in choices:
        raise ValueError(f"{quote(str(value))} is not known; {suggest(word, choices)}")
    return word


def yes_or_no(value: object) -> bool:
    return one_of(str(value), ("true", "false")) == "true"


def whole(value: object, lowest: int, highest: int) -> int:
    if match := re.fullmatch(r"([-+]?[0-9]{1,20})(\.0*)?", str(value).strip()):  # noqa: SIM102
        if lowest <= int(match[1]) <= highest:
            return int(match[1])
    raise ValueError(f"expected a whole number from {lowest} to {highest}, not {quote(str(value))}")


def count(value: object) -> int:
    return whole(value, 1, 10**12)


def seconds(value: object, *, zero: bool = False) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = -1
    if not (0 < number < 1e8 or (zero and number == 0)):
        least = "0 or more" if zero else "above 0"
        raise ValueError(f"expected a number of seconds, {least}, not {quote(str(value))}")
    return number


def megabytes(value: object) -> int:
    if not MEASURABLE:
        raise ValueError("a memory cap needs Linux's /proc")
    return whole(value, 1, 10**9)

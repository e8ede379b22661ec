"""A setting of a bot that its user can change."""

import re
from math import isfinite
from typing import Any, Generic, TypeVar

Value = TypeVar("Value", bool, int, float, str)

_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
_TRUTHS = {"true": True, "false": False}


class Option(Generic[Value]):
    """What `bot.option` returns. Read `value` when it is needed: it can change between games."""

    def __init__(self, name: str, default: Value, min: float | None, max: float | None) -> None:
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII):
            raise ValueError(f"an option's name is one word, like playouts, and not {name!r}")
        if type(default) not in _TYPES:
            raise TypeError(f"the default of {name} must be an int, a float, a bool or a str")
        self.name = name
        self.default: Value = default
        self.value: Value = default
        self._bounds = {key: end for key, end in (("min", min), ("max", max)) if end is not None}
        if self._bounds and isinstance(default, bool | str):
            raise TypeError(f"{name} is not a number, so it has no min or max")
        if not self._allows(default):
            raise ValueError(f"the default of {name} must be {self._describe()}, not {default}")

    def __repr__(self) -> str:
        return f"<option {self.name} = {self.value!r}>"

    def __bool__(self) -> bool:
        # Or `if ponder:` would quietly be true whatever the user had set.
        raise TypeError(f"read the option {self.name} as .value")

    def declaration(self) -> dict[str, Any]:
        """Its entry in the reply to `options`."""
        kind = _TYPES[type(self.default)]
        return {"name": self.name, "type": kind, "default": self.default, **self._bounds}

    def set(self, text: str) -> None:
        """Take the value of a `set_option`. Raises ValueError."""
        kind = type(self.default)
        try:
            value: Any = _TRUTHS[text.lower()] if kind is bool else kind(text)
            if self._allows(value):
                self.value = value
                return
        except (KeyError, ValueError):
            pass
        raise ValueError(f"{self.name} must be {self._describe()}, not {text[:40]!r}")

    def _allows(self, value: float | str) -> bool:
        if isinstance(value, str):
            return True
        if isinstance(value, float) and not isfinite(value):
            return False
        return self._bounds.get("min", value) <= value <= self._bounds.get("max", value)

    def _describe(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        words = ["a whole number" if isinstance(self.default, int) else "a number"]
        words += [f"{'from' if key == 'min' else 'up to'} {n}" for key, n in self._bounds.items()]
        return " ".join(words)

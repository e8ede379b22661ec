"""Time controls, and one bot's clock in one game."""

import re
from math import inf
from typing import Self

from msgspec import Struct

from touchline_protocol.messages import shorten

_UNTIMED_MOVE = 60.0  # So that nothing hangs.
_NUMBER = r"([0-9]{1,8}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})"


class TimeControl(Struct, frozen=True):
    """All in seconds. `main` and `move` are None where there is no such limit."""

    main: float | None = None
    increment: float = 0.0
    overtime: float = 0.0
    stones: int = 0
    move: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `60`, `60+0.5` or `600/30x5`."""
        pattern = rf"{_NUMBER}(?:\+{_NUMBER}|/{_NUMBER}x([0-9]{{1,6}}))?"
        if match := re.fullmatch(pattern, re.sub(r"\s*([+/x])\s*", r"\1", text.lower().strip())):
            main, increment, overtime, stones = (float(part or 0) for part in match.groups())
            if (overtime and stones) if match[4] else main:
                return cls(main, increment, overtime, int(stones))
        raise ValueError(
            f"'{shorten(text, 40)}' is not a time control with time to move in; "
            "write seconds, like 60, 60+0.5 or 600/30x5"
        )

    def __str__(self) -> str:
        limits = []
        if self.stones:
            limits.append(f"{self.main:.15g}/{self.overtime:.15g}x{self.stones}")
        elif self.main is not None:
            limits.append(f"{self.main:.15g}+{self.increment:.15g}")
        if self.move is not None:
            limits.append(f"{self.move:.15g} s a move")
        return ", ".join(limits) or "no clock"

    @property
    def timed(self) -> bool:
        return self.main is not None or self.move is not None

    def as_time_settings(self) -> tuple[int, int, int]:
        """GTP's nearest description."""
        if self.main is not None:
            return _whole(self.main), _whole(self.overtime), self.stones
        return (0, 1, 0) if self.move is None else (0, _whole(self.move), 1)


def _whole(seconds: float) -> int:
    return max(1, int(seconds)) if seconds else 0


class Clock:
    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self._left = inf if control.main is None else control.main
        self._reserve = control.overtime  # Until overtime begins.
        self._stones = 0
        self._per_turn = (control.move or inf) if control.timed else _UNTIMED_MOVE
        self._turn_left = self._per_turn
        self._turn: object = None
        self.charge(0.0)

    @property
    def allowance(self) -> float:
        """Seconds that the next reply may take, before the margin."""
        return min(self._left + self._reserve, self._turn_left)

    def begin(self, turn: object) -> None:
        """Start on a decision. Decisions of the same turn share one move limit."""
        if turn != self._turn:
            self._turn, self._turn_left = turn, self._per_turn

    def charge(self, seconds: float) -> None:
        self._left -= seconds
        if self._left <= 0:
            if self._reserve:
                self._left += self._reserve
                self._reserve, self._stones = 0.0, self.control.stones
            self._left = max(0.0, self._left)  # What the margin forgave is no debt.
        self._turn_left = self._turn_left - seconds if seconds < self._turn_left else 0.0

    def end_turn(self) -> None:
        self._left += self.control.increment
        self._turn_left = self._per_turn
        if self._stones == 1:
            self._left, self._stones = self.control.overtime, self.control.stones
        elif self._stones:
            self._stones -= 1

    def as_time_left(self) -> tuple[int, int]:
        """GTP's seconds and stones."""
        if self._left == inf:
            return int(self._turn_left), 1
        return int(self._left), self._stones

    def as_milliseconds(self) -> tuple[int, int, int]:
        """What is left of main time or overtime, the increment, and of this turn; -1 is none."""
        return (
            -1 if self._left == inf else int(self._left * 1000),
            round(self.control.increment * 1000),
            -1 if self._turn_left == inf else int(self._turn_left * 1000),
        )

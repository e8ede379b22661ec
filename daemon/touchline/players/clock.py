"""Time controls, and one player's clock in one game."""

import re
from copy import copy
from math import inf
from typing import Self

from msgspec import Struct

from touchline_protocol.messages import shorten

_UNTIMED_MOVE = 60.0  # So that no bot hangs a match.
_MOVES_AHEAD = 10
_NUMBER = r"(?:[0-9]{1,8}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})"
_SPAN = rf"(?:[0-9]{{1,4}}(?::[0-5][0-9]){{1,2}}(?:\.[0-9]{{0,9}})?|{_NUMBER})"
_UNITS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
_SPELLINGS = "write seconds, like 60, 60+0.5, 0+5, 1:30+1 or 600/30x5"


class TimeControl(Struct, frozen=True):
    """All in seconds. `main` and `move` are None where there is no such limit."""

    main: float | None = None
    increment: float = 0.0
    overtime: float = 0.0
    stones: int = 0
    move: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `60`, `60+0.5`, `0+5`, `1:30+1` or `600/30x5`. Raises ValueError."""
        spec = re.sub(r"\s*([+/x])\s*", r"\1", text.lower().strip())
        match = re.fullmatch(rf"({_SPAN})(?:\+({_SPAN})|/({_SPAN})x([0-9]{{1,6}}))?", spec)
        if not match:
            raise ValueError(f"'{shorten(text, 40)}' is not a time control; {_advise(spec)}")
        main, increment, overtime, stones = (_seconds(part or "0") for part in match.groups())
        if not ((overtime and stones) if match[4] else (main or increment)):
            cause = "is not a time control with time to move in"
            raise ValueError(f"'{shorten(text, 40)}' {cause}; {_SPELLINGS}")
        return cls(main, increment, overtime, int(stones))

    @classmethod
    def from_time_settings(cls, main: float, overtime: float, stones: int) -> Self:
        """Read GTP's figures, in which overtime with no stones means no limit at all."""
        if overtime and stones:
            return cls(main, 0.0, overtime, stones)
        return cls() if overtime or not main else cls(main)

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

    @property
    def starting_time(self) -> float | None:
        """The main time, or else the increment, without which there would be no first move."""
        return self.main or self.increment or self.main

    def as_time_settings(self, *, exact: bool = False) -> tuple[int, int, int]:
        """GTP's nearest description. `exact` is for a bot that `clock` will tell of both limits."""
        if self.move is not None and not (exact and self.main is not None):
            return 0, _whole(Clock(self).budget), 1
        if self.starting_time is not None:
            return _whole(self.starting_time), _whole(self.overtime), self.stones
        return 0, 1, 0


def _whole(seconds: float) -> int:
    return max(1, int(seconds)) if seconds else 0


def _seconds(span: str) -> float:
    """Read `90`, `1:30` or `0:01:30`."""
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(span.split(":"))))


def _advise(spec: str) -> str:
    """Put another tool's spelling into ours."""
    if match := re.fullmatch(rf"([0-9]{{1,6}})/({_SPAN})(\+{_SPAN})?", spec):
        moves, period, increment = match.groups()
        nearest = f"; for a clock with that increment, {period}{increment}" if increment else ""
        ours = f"0/{period}x{moves}"
        return f"for {moves} moves in each {_seconds(period):g} s, write {ours}{nearest}"
    if match := re.fullmatch(rf"(?:st|movetime)=({_NUMBER})|({_NUMBER})s?/move", spec):
        return f"for a limit on each move, give a move-time of {match[1] or match[2]}"
    if match := re.fullmatch(r"([0-9]{1,8}) +([0-9]{1,8}) +([0-9]{1,6})", spec):
        return f"for GTP's main time, overtime and stones, write {match[1]}/{match[2]}x{match[3]}"
    if spec in ("inf", "infinite", "none", "off", "-"):
        return "for no clock, leave it out"
    ours = re.sub(rf"({_NUMBER}) ?(ms|sec|min|[smh])", _in_seconds, spec.removeprefix("tc="))
    if re.fullmatch(rf"{_SPAN}(\+{_SPAN}|/{_SPAN}x[0-9]+)?", ours := ours.replace("|", "+")):
        return f"write {ours}, in seconds"
    return _SPELLINGS


def _in_seconds(amount: re.Match[str]) -> str:
    return f"{float(amount[1]) * _UNITS[amount[2]]:.15g}"


class Reading(Struct, frozen=True):
    """What a clock shows, in seconds; None where there is no such limit."""

    main: float | None = None
    """What is left of main time, or of the period of overtime once that has begun."""
    move: float | None = None
    """What is left of this turn's limit."""

    @property
    def left(self) -> float | None:
        """The figure for a display that has room for one."""
        return self.move if self.main is None else self.main


class Clock:
    """What one player has left. It reads no time itself: it is told what each decision took."""

    def __init__(self, control: TimeControl, *, untimed_move: float = _UNTIMED_MOVE) -> None:
        self.control = control
        self._left = inf if control.starting_time is None else control.starting_time
        self._reserve = control.overtime  # Until overtime begins.
        self._stones = 0
        self._per_turn = (control.move or inf) if control.timed else untimed_move
        self._turn_left = self._per_turn
        self._turn: object = None
        self.charge(0.0)

    @property
    def allowance(self) -> float:
        """Seconds that the next reply may take, before the margin."""
        return min(self._left + self._reserve, self._turn_left)

    @property
    def turn_left(self) -> float:
        """What the limit on a turn alone would allow."""
        return self._turn_left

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

    def set_time_left(self, seconds: float, stones: int) -> None:
        """Take a controller's word, as GTP's `time_left` gives it: stones mean overtime."""
        if self.control.main is None or (stones and not self.control.stones):
            overtime = seconds if stones else 0.0
            self.control = TimeControl(0.0, 0.0, overtime, stones, self.control.move)
            self._per_turn = self._turn_left = self.control.move or inf
        self._left, self._stones = seconds, stones
        self._reserve = 0.0 if stones else self.control.overtime
        self.charge(0.0)

    def read(self, running: float = 0.0) -> Reading:
        """What it shows when a decision has been running for so many seconds."""
        clock = self
        if running:
            clock = copy(self)
            clock.charge(running)
        return Reading(
            None if clock._left == inf else clock._left,
            None if clock.control.move is None else clock._turn_left,
        )

    @property
    def budget(self) -> float:
        """Seconds for this move that are safe under both limits, since GTP can state only one."""
        if self._stones:
            share = self._left / self._stones
        else:
            later = self.control.increment + self._reserve / (self.control.stones or 1)
            share = self._left / _MOVES_AHEAD + later
        return min(share, self.allowance)

    def as_time_left(self, *, exact: bool = False) -> tuple[int, int]:
        """GTP's seconds and stones. `exact` is for a bot that `clock` tells of both limits."""
        if self._left == inf or not (exact or self.control.move is None):
            return int(self.budget), 1
        return int(self._left), self._stones

    def as_milliseconds(self) -> tuple[int, int, int]:
        """What is left of main time or overtime, the increment, and of this turn; -1 is none."""
        return (
            -1 if self._left == inf else int(self._left * 1000),
            round(self.control.increment * 1000),
            -1 if self._turn_left == inf else int(self._turn_left * 1000),
        )

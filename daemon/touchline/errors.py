"""Whose fault it is. Only a bot's fault decides a game."""

from collections.abc import Sequence
from typing import Self


class TouchlineError(Exception):
    """A foreseen way to fail, with a message that a person can act on."""

    _lines: Sequence[str] = ()

    @classmethod
    def of_lines(cls, lines: Sequence[str]) -> Self:
        """An error that lists several causes, a line each."""
        error = cls("; ".join(lines))
        error._lines = lines
        return error

    @property
    def lines(self) -> list[str]:
        """The message. A line end inside a bot's text does not begin a new line of it."""
        return list(self._lines or [str(self)])


class UserError(TouchlineError):
    """Bad usage, a bad file, or a bot that cannot play this match."""


class RefereeError(TouchlineError):
    """The referee or its machine failed. A game in progress is void."""


class Aborted(RefereeError):
    """A game was lost through nobody's play, and can simply be played again."""


class Absent(TouchlineError):
    """A bot left before its game began, so the game waits for it to call in or be started."""

    def __init__(self, message: str, bot: str = "") -> None:
        super().__init__(message)
        self.bot = bot


class BotFault(TouchlineError):
    """A bot forfeits. `reason` is `time`, `illegal`, `protocol` or `crash`."""

    def __init__(self, bot: str, reason: str, detail: str, cause: str = "") -> None:
        super().__init__(detail)
        self.bot = bot
        self.reason = reason
        self.cause = cause
        """What it did, as the detail has it after the bot's name and before the evidence."""

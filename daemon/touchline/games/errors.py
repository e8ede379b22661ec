"""What a game refuses, and how it says so."""

from collections.abc import Sequence

_QUOTED_LENGTH = 40


class GameError(ValueError):
    """A request that a game refuses. The game is left as it was."""


class UnknownGame(GameError):
    """No game has that name."""


class BadOption(GameError):
    """An option is unknown, repeated, out of range or at odds with another."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(option, message)
        self.option = option

    def __str__(self) -> str:
        return str(self.args[1])


class MalformedMove(GameError):
    """Text that is not in the notation of moves, players or results."""


class IllegalMove(GameError):
    """A well-formed move that the rules forbid: `code` is for programs, `cause` for people."""

    def __init__(self, code: str, cause: str) -> None:
        super().__init__(code, cause)
        self.code = code
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.code} ({self.cause})"


class CannotUndo(GameError):
    """There is nothing to take back."""


def quote(text: str) -> str:
    """A user's text, short and harmless enough for a message."""
    return repr(text[:_QUOTED_LENGTH]) + ("..." if len(text) > _QUOTED_LENGTH else "")


def suggest(wrong: str, names: Sequence[str]) -> str:
    """Point to the name that was probably meant, or else to all of them."""
    from difflib import get_close_matches

    nearest = get_close_matches(wrong[:_QUOTED_LENGTH], names, n=1)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(names)}"

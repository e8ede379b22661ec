"""Telling a bug in another package's game from one of ours, so that it is reported as theirs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_tb

from touchline.errors import RefereeError, TouchlineError
from touchline.games import Game
from touchline.games.registry import BUILT_IN, GROUP
from touchline_protocol.messages import shorten


class GameBug(RefereeError):
    """The code of a game that another package adds has raised an exception."""


@contextmanager
def naming_game_bugs(expected: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Raise GameBug for an exception that came out of such a game. Any other passes unchanged."""
    try:
        yield
    except TouchlineError:
        raise
    except Exception as error:
        if not isinstance(error, expected) and (bug := _as_game_bug(error)):
            raise bug from None
        raise


def _as_game_bug(error: Exception) -> GameBug | None:
    name, place = None, ""
    for frame, line in walk_tb(error.__traceback__):
        owner = frame.f_locals.get("self", frame.f_locals.get("cls"))
        kind = owner if isinstance(owner, type) else type(owner)
        if issubclass(kind, Game) and kind.name not in BUILT_IN:
            name = kind.name
            if not frame.f_globals["__name__"].startswith("touchline."):  # Not an inherited method.
                place = f" in {Path(frame.f_code.co_filename).name}, line {line}"
    if not (name and (package := _package_of(name))):
        return None
    cause = shorten(" ".join(f"{type(error).__name__}: {error}".split()), 300)
    return GameBug(
        f"the game {name} of the package {package} failed{place}: {cause}; "
        f"its author can test it with `touchline check-game {name}`"
    )


def _package_of(game: str) -> str | None:
    from importlib.metadata import entry_points

    entries = (entry for entry in entry_points(group=GROUP) if entry.name.lower() == game)
    return next((entry.dist.name for entry in entries if entry.dist), None)

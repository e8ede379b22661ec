"""Commands that show the game at a table. Those that can be slow go through the daemon's Views."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

from touchline.games import Game
from touchline.store.record import FORMAT
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure, Lines

from ..records import show_record
from ..session import Session

commands: CommandTable[Session] = CommandTable()


def _add_view(name: str, summary: str, view: Callable[[Game], object] | None = None) -> None:
    """Add a command that gives a view of the game: by default, its method of the same name."""
    look = view or methodcaller(name)

    def handler(session: Session) -> object:
        return session.daemon.views.take(look, session.table.game)

    handler.__doc__ = summary
    commands.add(name)(handler)


def _free_space(game: Game) -> str:
    if (region := game.free_space()) is None:
        raise Failure("not allowed", f"{game.name} has cells, not free space; see legal_moves")
    return region


_add_view("legal_moves", "The moves in the state's legal list.")
_add_view("state", "The whole position.")
_add_view("score", "The count as it stands: Black's, then White's.")
_add_view("showboard", "The board as text.")
_add_view("svg", "The board as a picture.")
_add_view(
    "free_space",
    "In Belt, a region in which every centre is free, as WKT. It may miss tight holes.",
    _free_space,
)


@commands.add("history")
def history(session: Session) -> Lines:
    """The moves so far, one WHO MOVE a line."""
    return Lines(session.table.game.history)


@commands.add("final_score")
def final_score(session: Session) -> str:
    """The result, once the game is over."""
    if not (outcome := session.table.game.outcome):
        raise Failure("cannot score", "the game is not over")
    return outcome.result


@commands.add("record")
def record(session: Session) -> dict[str, Any]:
    """The game as a record. That of a live game also has its players and times."""
    game = session.table.game
    if live := session.table.live:
        return show_record(live.record(), trusted=session.trusted)
    result, reason = game.outcome or (None, None)
    return {
        "format": FORMAT,
        "game": game.description,
        "moves": game.history.copy(),
        "result": result,
        "reason": reason,
    }

"""Commands that set up, play and show the game at a table."""

from typing import Any

import trio

from touchline.games import GAMES, BadOption, Outcome, new_game, parse_description, parse_who
from touchline.store.record import FORMAT, Record
from touchline_protocol.commands import CommandTable, number
from touchline_protocol.messages import Failure, Lines

from ..session import Session
from ..table import check_length

_MOVES_AT_A_STRETCH = 64

commands: CommandTable[Session] = CommandTable()


@commands.add("games")
def games(session: Session) -> list[str]:
    """The games that the referee knows."""
    return sorted(GAMES)


@commands.add("game [NAME] [KEY=VALUE...]")
def game(session: Session, *words: str) -> str | None:
    """Start a game, with defaults for options not named. Alone: the game and every option."""
    if not words:
        return session.table.game.description
    session.table.restart(*parse_description(" ".join(words)))
    return None


@commands.add("boardsize N")
def boardsize(session: Session, size: str) -> None:
    """Restart at this size. Options that were named stay."""
    table = session.table
    try:
        table.restart(table.game.name, {**table.named, "size": _numeral(size)})
    except BadOption as error:
        raise Failure("unacceptable size", str(error)) from None


@commands.add("clear_board")
def clear_board(session: Session) -> None:
    """Restart the game."""
    session.table.restart(session.table.game.name, session.table.named)


@commands.add("komi N")
def komi(session: Session, komi: str) -> None:
    """Set the komi, before the first move. A game without komi takes only 0."""
    table, komi = session.table, _numeral(komi)
    if table.game.history or table.game.outcome:
        raise Failure("not allowed", "the komi is set before the first move")
    if "komi" in table.game.rules or komi != "0":
        table.restart(table.game.name, {**table.named, "komi": komi})


def _numeral(text: str) -> str:
    value = number(text)
    return str(int(value)) if value.is_integer() else text


@commands.add("play WHO MOVE")
def play(session: Session, who: str, move: str) -> None:
    """Make a move. WHO is a colour, or first or second in the pie."""
    session.table.play(move, parse_who(who))


@commands.add("is_legal WHO MOVE")
def is_legal(session: Session, who: str, move: str) -> bool:
    """Whether play would accept the move."""
    return session.table.game.is_legal(move, parse_who(who))


@commands.add("adjudicate RESULT REASON")
def adjudicate(session: Session, result: str, reason: str) -> None:
    """End the game from outside: W+T time, B+R resign, Void aborted."""
    session.table.game.adjudicate(Outcome.parse(result, reason))


@commands.add("undo")
def undo(session: Session) -> None:
    """Take back the last move or adjudication."""
    session.table.undo()


@commands.add("legal_moves")
def legal_moves(session: Session) -> list[str]:
    """The moves in the state's legal list."""
    return session.table.game.legal_moves()


@commands.add("state")
def state(session: Session) -> dict[str, Any]:
    """The whole position."""
    return session.table.game.state()


@commands.add("history")
def history(session: Session) -> Lines:
    """The moves so far, one WHO MOVE a line."""
    return Lines(session.table.game.history)


@commands.add("score")
def score(session: Session) -> tuple[float, float]:
    """The count as it stands: Black's, then White's."""
    return session.table.game.score()


@commands.add("final_score")
def final_score(session: Session) -> str:
    """The result, once the game is over."""
    if not (outcome := session.table.game.outcome):
        raise Failure("cannot score", "the game is not over")
    return outcome.result


@commands.add("showboard")
def showboard(session: Session) -> str:
    """The board as text."""
    return session.table.game.showboard()


@commands.add("svg")
def svg(session: Session) -> str:
    """The board as a picture."""
    return session.table.game.svg()


@commands.add("free_space")
async def free_space(session: Session) -> str:
    """In Belt, a region in which every centre is free, as WKT. It may miss tight holes."""
    game = session.table.game.copy()
    if (region := await trio.to_thread.run_sync(game.free_space)) is None:
        raise Failure("not allowed", f"{game.name} has cells, not free space; see legal_moves")
    return region


@commands.add("record")
def record(session: Session) -> dict[str, Any]:
    """The game as a record."""
    game = session.table.game
    result, reason = game.outcome or (None, None)
    moves = game.history.copy()
    return {
        "format": FORMAT,
        "game": game.description,
        "moves": moves,
        "result": result,
        "reason": reason,
    }


@commands.add("load RECORD")
async def load(session: Session, text: str) -> None:
    """Replay a record, with its result."""
    try:
        record = Record.from_json(text)
    except ValueError as error:
        raise Failure("syntax error", str(error)) from None
    check_length(len(record.moves))
    session.daemon.moves.check(len(record.moves) - len(session.table.game.history))
    game = new_game(record.game)
    for done, _ in enumerate(record.replay(game)):
        if done % _MOVES_AT_A_STRETCH == 0:
            await trio.lowlevel.checkpoint()
    session.table.replace(game, parse_description(record.game)[1])

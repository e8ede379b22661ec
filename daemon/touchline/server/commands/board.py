"""Commands that set up and play the game at a table."""

from functools import cache
from time import monotonic

import trio

from touchline.games import GAMES, BadOption, Game, Outcome, new_game, parse_description, parse_who
from touchline.log import logger
from touchline.store.record import Record
from touchline_protocol.commands import CommandTable, number
from touchline_protocol.messages import Failure

from ..records import read_record
from ..session import Session

_SLICE_SECONDS = 0.001

commands: CommandTable[Session] = CommandTable()


@commands.add("games")
def games(session: Session) -> list[str]:
    """The games that the referee knows."""
    names = sorted(GAMES)
    _warn_of_broken_games()
    return names


@cache
def _warn_of_broken_games() -> None:
    for problem in GAMES.problems().values():
        logger().warning(problem)


@commands.add("game [NAME] [KEY=VALUE...]")
def game(session: Session, *words: str) -> str | None:
    """Start a game, with defaults for options not named. Alone: the game and every option."""
    if not words:
        return session.table.game.description
    session.handle.between_games().restart(*parse_description(" ".join(words)))
    return None


@commands.add("boardsize N")
def boardsize(session: Session, size: str) -> None:
    """Restart at this size. Options that were named stay."""
    table = session.handle.between_games()
    try:
        table.restart(table.game.name, {**table.named, "size": _numeral(size)})
    except BadOption as error:
        raise Failure("unacceptable size", str(error)) from None


@commands.add("clear_board")
def clear_board(session: Session) -> None:
    """Restart the game."""
    table = session.handle.between_games()
    table.restart(table.game.name, table.named)


@commands.add("komi N")
def komi(session: Session, komi: str) -> None:
    """Set the komi, before the first move. A game without komi takes only 0."""
    table, komi = session.handle.between_games(), _numeral(komi)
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
    handle, who = session.handle, parse_who(who)
    if handle.role != "owner":
        handle.check_seat(who)
    handle.table.play(move, who)


@commands.add("is_legal WHO MOVE")
def is_legal(session: Session, who: str, move: str) -> bool:
    """Whether play would accept the move."""
    return session.table.game.is_legal(move, parse_who(who))


@commands.add("adjudicate RESULT REASON")
def adjudicate(session: Session, result: str, reason: str) -> None:
    """End the game from outside: W+T time, B+R resign, Void aborted."""
    session.handle.as_owner().adjudicate(Outcome.parse(result, reason))


@commands.add("undo")
def undo(session: Session) -> None:
    """Take back the last move or adjudication."""
    session.handle.between_games().undo()


@commands.add("load RECORD")
async def load(session: Session, text: str) -> None:
    """Replay a record, with its result."""
    table, moves = session.handle.between_games(), session.daemon.moves
    record = read_record(text)
    moves.take(reserved := max(0, len(record.moves) - len(table.game.history)))
    try:
        game = await _replay(record)
    finally:
        moves.give(reserved)
    table.replace(game, parse_description(record.game)[1])


async def _replay(record: Record) -> Game:
    game, slice_ends = new_game(record.game), 0.0
    for _ in record.replay(game):
        if monotonic() > slice_ends:
            await trio.lowlevel.checkpoint()
            slice_ends = monotonic() + _SLICE_SECONDS
    return game

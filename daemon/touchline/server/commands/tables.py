"""Commands for many games in one connection."""

from collections.abc import Awaitable
from types import CoroutineType
from typing import Any

from touchline.games.errors import quote
from touchline.players.entrant import NAME, NAME_RULE
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from ..session import Session
from ..table import Table

commands: CommandTable[Session] = CommandTable()


@commands.add("table_open NAME [FROM]")
def table_open(session: Session, name: str, source: str | None = None) -> None:
    """Open a table with a new game of Edaraz, or as a copy of the table FROM."""
    check_name(name)
    if name in session.tables:
        raise Failure("not allowed", f"the table {name} is open already")
    session.daemon.tables.check()
    table = Table(session.daemon.moves)
    if source is not None:
        original = _find(session, source)
        table.replace(original.game.copy(), original.named)
        table.seats = original.seats.copy()
    session.daemon.tables.take()
    session.tables[name] = table


@commands.add("table_close NAME")
def table_close(session: Session, name: str) -> None:
    """Close a table other than main."""
    if name == "main":
        raise Failure("not allowed", "the table main stays open")
    _find(session, name).clear()
    del session.tables[name]
    session.daemon.tables.give()


@commands.add("tables")
def tables(session: Session) -> list[str]:
    """The open tables, oldest first."""
    return list(session.tables)


@commands.add("at NAME COMMAND...")
def at(session: Session, name: str, command: str, *args: str) -> Any:
    """Run one command at another table."""
    if command.lower() == "at":
        raise Failure("syntax error", "at cannot be nested")
    table = session.table = _find(session, name)
    try:
        result = session.begin(command, args)
    finally:
        session.table = session.tables["main"]
    return _finish_at(session, table, result) if isinstance(result, CoroutineType) else result


async def _finish_at(session: Session, table: Table, waiting: Awaitable[Any]) -> Any:
    session.table = table
    try:
        return await waiting
    finally:
        session.table = session.tables["main"]


def _find(session: Session, name: str) -> Table:
    if name not in session.tables:
        raise Failure("not found", f"there is no table {quote(name)}")
    return session.tables[name]


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise Failure("syntax error", f"a name is {NAME_RULE}, not {quote(name)}")

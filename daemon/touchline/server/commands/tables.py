"""Commands for many tables in one connection, and for many connections at one table."""

from collections.abc import Awaitable, Coroutine
from types import CoroutineType
from typing import Any

from touchline.games.errors import quote
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from ..handle import Handle
from ..session import Session
from ..sharing import Role
from .arguments import check_name
from .logins import refuse_slowly

commands: CommandTable[Session] = CommandTable()


@commands.add("table_open NAME [FROM]")
def table_open(session: Session, name: str, source: str | None = None) -> None:
    """Open a table with a new game of Edaraz, or as a copy of the table FROM."""
    _check_free(session, name)
    session.daemon.tables.check()
    if source is None:
        session.open_table(name)
        return
    original = _find(session, source).table
    session.daemon.moves.check(len(original.game.history))
    table = session.open_table(name).table
    table.replace(original.game.copy(), original.named)
    table.seats, table.time = original.seats.copy(), original.time


@commands.add("table_close NAME")
def table_close(session: Session, name: str) -> None:
    """Close a table other than main."""
    if name == "main":
        raise Failure("not allowed", "the table main stays open")
    session.close_table(_find(session, name))


@commands.add("table_share")
def table_share(session: Session) -> dict[Role, str]:
    """Secret keys to this table: first, second and watch."""
    return session.daemon.shared.share(session.handle.as_owner())


@commands.add("table_join NAME KEY")
def table_join(session: Session, name: str, key: str) -> Coroutine[Any, Any, None] | None:
    """Open a shared table under this name. A seat's key can play for that seat alone."""
    _check_free(session, name)
    if not (found := session.daemon.shared.find(key)):
        return refuse_slowly("wrong key, or the table has closed")
    session.join_table(name, *found)
    return None


@commands.add("tables")
def tables(session: Session) -> list[str]:
    """The open tables, oldest first."""
    return list(session.handles)


@commands.add("at NAME COMMAND...")
def at(session: Session, name: str, command: str, *args: str) -> Any:
    """Run one command at another table."""
    if command.lower() == "at":
        raise Failure("syntax error", "at cannot be nested")
    handle = session.handle = _find(session, name)
    try:
        result = session.begin(command, args)
    finally:
        session.handle = session.handles["main"]
    return _finish_at(session, handle, result) if isinstance(result, CoroutineType) else result


async def _finish_at(session: Session, handle: Handle, waiting: Awaitable[Any]) -> Any:
    session.handle = handle
    try:
        return await waiting
    finally:
        session.handle = session.handles["main"]


def _find(session: Session, name: str) -> Handle:
    if name not in session.handles:
        raise Failure("not found", f"there is no table {quote(name)}")
    return session.handles[name]


def _check_free(session: Session, name: str) -> None:
    check_name(name)
    if name in session.handles:
        raise Failure("not allowed", f"the table {name} is open already")

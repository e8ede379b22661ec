"""Commands for games with running clocks, and for watching a table."""

from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from ..session import Session
from .arguments import read_options

commands: CommandTable[Session] = CommandTable()


@commands.add("start [KEY=VALUE...]")
def start(session: Session, *options: str) -> None:
    """Make the game live: clocks run, and seated bots move by themselves.

    The keys are time, move-time and margin.
    """
    session.start(read_options(options, ("time", "move-time", "margin")))


@commands.add("clocks")
def clocks(session: Session) -> dict[str, int | None]:
    """Milliseconds left, by player; null for no clock."""
    return session.table.clocks_ms()


@commands.add("watch [on|off]")
def watch(session: Session, switch: str = "on") -> None:
    """Send this table's events to this connection, or stop that."""
    handle = session.handle
    match switch.lower():
        case "on":
            session.watched.add(handle)
            handle.watch(session.tell)
        case "off":
            session.watched.discard(handle)
            handle.watch(None)
        case _:
            raise Failure("syntax error", "usage: watch [on|off]")

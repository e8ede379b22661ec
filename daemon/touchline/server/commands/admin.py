"""Commands about the referee and the connection."""

import touchline
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Lines

from ..session import Session

commands: CommandTable[Session] = CommandTable()


@commands.add("protocol_version")
def protocol_version(session: Session) -> int:
    """The version of GTP: 2."""
    return 2


@commands.add("name")
def name(session: Session) -> str:
    """Touchline."""
    return "Touchline"


@commands.add("version")
def version(session: Session) -> str:
    """Touchline's version."""
    return touchline.__version__


@commands.add("known_command COMMAND")
def known_command(session: Session, command: str) -> bool:
    """Whether there is such a command."""
    return command in session.commands


@commands.add("list_commands")
def list_commands(session: Session) -> Lines:
    """Every command, one a line."""
    return session.commands.names()


@commands.add("help [COMMAND]")
def help(session: Session, command: str | None = None) -> str:
    """How to use a command, or all of them."""
    wanted = [session.commands.find(command)] if command else session.commands
    return "\n".join(f"{each.usage}: {each.summary}" for each in wanted)


@commands.add("quit")
def quit(session: Session) -> None:
    """Close the connection."""
    session.finished = True

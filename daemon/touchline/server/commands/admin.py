"""Commands about the referee and the connection."""

from functools import partial

import trio

import touchline
from touchline.log import logger
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure, Lines, shorten

from ..session import Session

_FAILED_LOGIN_SECONDS = 1.0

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


@commands.add("login NAME TOKEN")
async def login(session: Session, name: str, token: str) -> None:
    """Call in as a remote bot, over TCP. The roles then swap."""
    if session.trusted:
        raise Failure("not allowed", "a bot logs in over TCP")
    tokens, bot = session.daemon.tokens, session.daemon.roster.get(name)
    session.finished = True
    if tokens and tokens.admits(name, token) and bot and bot.remote:
        session.login = bot, partial(tokens.admits, name, token)
        return
    # A name that is not on the roster may be a token in the wrong place.
    logger().warning("login refused", bot=shorten(name, 64) if bot else "(unknown)")
    await trio.sleep(_FAILED_LOGIN_SECONDS)
    raise Failure("not allowed", "wrong name or token")

"""Commands by which a remote bot joins a league, and calls in to play."""

from collections.abc import Coroutine
from functools import partial
from typing import Any, NoReturn

import trio

from touchline.errors import RefereeError, UserError
from touchline.league.roster import NameTaken, RosterFull
from touchline.log import logger
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from ..daemon import Daemon
from ..session import Session

_REFUSAL_SECONDS = 1.0

commands: CommandTable[Session] = CommandTable()


@commands.add("login NAME TOKEN")
def login(session: Session, name: str, token: str) -> Coroutine[Any, Any, None] | None:
    """Call in as a remote bot, over TCP. The roles then swap."""
    if session.trusted:
        raise Failure("not allowed", "a bot logs in over TCP")
    daemon = session.daemon
    session.finished = True
    bot = daemon.roster.get(name)
    if not (daemon.tokens and daemon.tokens.admits(name, token)) or (bot and not bot.remote):
        # A name that is not on the roster may be a token in the wrong place.
        logger().warning("login refused", bot=name if bot else "(unknown)")
        return refuse_slowly("wrong name or token")
    if not bot:
        remedy = "run `touchline league reload`" if daemon.roster.keep else "restart the server"
        logger().warning("login refused", bot=name, cause=f"not on the roster; {remedy}")
        cause = f"the token is right, but {name} is not on the roster"
        return refuse_slowly(f"{cause}; if it was just added, the host must {remedy}")
    session.login = bot, partial(_is_welcome, daemon, name, token)
    return None


def _is_welcome(daemon: Daemon, name: str, token: str) -> bool:
    """A new token drops a bot at once. One that was removed first finishes its game."""
    assert daemon.tokens
    is_listed = name in daemon.roster and daemon.roster[name].remote
    return daemon.tokens.admits(name, token) and (is_listed or not daemon.lobby.is_free(name))


@commands.add("join NAME INVITATION")
async def join(session: Session, name: str, invitation: str) -> str:
    """Enter a league as a remote bot, and get its token."""
    roster, tokens = session.daemon.roster, session.daemon.tokens
    if not (tokens and tokens.invites(invitation)):
        session.finished = True
        logger().warning("join refused", cause="wrong invitation")
        await refuse_slowly("wrong invitation")
    if not roster.keep:
        raise Failure("not allowed", "this server takes no new bots")
    if name.startswith("."):  # Pages and reports make a folder of a bot's name.
        raise Failure("syntax error", "the name of a bot that joins cannot begin with a dot")
    if tokens.has_issued(name):  # Perhaps to a bot that the league has yet to read of.
        raise Failure("not allowed", f"the name {name} is taken")
    try:
        # First, so that a token file which cannot be written does not use up the name.
        await trio.to_thread.run_sync(tokens.check_writable)
        with trio.CancelScope(shield=True):
            await _enrol(session, name)
            token = await trio.to_thread.run_sync(tokens.issue, name)
    except (UserError, RefereeError) as error:
        logger().error("join failed", cause=str(error))
        raise Failure("not allowed", "the server cannot store a new bot; tell its host") from None
    logger().info("bot joined", bot=name)
    return token


async def _enrol(session: Session, name: str) -> None:
    try:
        await session.daemon.roster.join(name)
    except ValueError as error:
        raise Failure("syntax error", str(error)) from None
    except NameTaken as error:
        raise Failure("not allowed", str(error)) from None
    except RosterFull as error:
        raise Failure("too large", str(error)) from None


async def refuse_slowly(cause: str) -> NoReturn:
    """Refuse a wrong secret, late enough that guessing is slow."""
    await trio.sleep(_REFUSAL_SECONDS)
    raise Failure("not allowed", cause)

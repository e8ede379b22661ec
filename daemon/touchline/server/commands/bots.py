"""Commands for the roster, and for bots seated at a table."""

from collections.abc import Coroutine
from copy import copy
from typing import Any

from msgspec.structs import replace

from touchline.games import parse_who
from touchline.players.clock import Clock, TimeControl
from touchline.players.entrant import Entrant
from touchline_protocol.commands import CommandTable, number, whole_number
from touchline_protocol.messages import Failure

from ..session import Session
from ..table import Table
from .arguments import check_name

_DEFAULT_BOT = "greedy"

commands: CommandTable[Session] = CommandTable()


@commands.add("bots")
def bots(session: Session) -> list[str]:
    """The roster."""
    return session.daemon.bot_names()


@commands.add("bot NAME BOT...")
def bot(session: Session, name: str, *words: str) -> Coroutine[Any, Any, None] | None:
    """Add a bot to the roster. Not allowed over TCP."""
    if not session.trusted:
        raise Failure("not allowed", "over TCP, only the bots of the roster can play")
    check_name(name)
    try:
        added = replace(Entrant.parse(" ".join(words)), name=name)
    except ValueError as error:
        raise Failure("syntax error", str(error)) from None
    if added.folder:
        return _build_and_add(session, added)
    session.daemon.roster.put(added)
    return None


async def _build_and_add(session: Session, bot: Entrant) -> None:
    from ..building import build

    session.daemon.roster.put(await build(session.daemon.builds, bot))


@commands.add("seat WHO NAME")
def seat(session: Session, who: str, name: str) -> None:
    """Seat a roster bot, for genmove and for start. Where there is none, genmove asks greedy."""
    session.handle.between_games().seats[parse_who(who)] = session.daemon.find_bot(name).name


@commands.add("genmove WHO")
async def genmove(session: Session, who: str) -> str:
    """Have the seated bot move, and play that."""
    table, who = session.handle.between_games(), parse_who(who)
    table.game.check_turn(who)
    table.check_room()
    bot, clock = _bot_and_clock(session, table, who)
    with table.awaiting_bot():
        decision = await session.ask(bot, table.game, clock)
    if table.time or who in table.clocks:
        table.clocks[who] = clock
    table.note_move(decision)
    return decision.move


@commands.add("reg_genmove WHO")
async def reg_genmove(session: Session, who: str) -> str:
    """The move that the seated bot would make. Nothing is played."""
    table, who = session.handle.between_games(), parse_who(who)
    table.game.check_turn(who)
    bot, clock = _bot_and_clock(session, table, who)
    return (await session.ask(bot, table.game.copy(), clock)).move


@commands.add("time_settings MAIN BYO STONES")
def time_settings(session: Session, main: str, overtime: str, stones: str) -> None:
    """Give the bots that genmove asks a clock: main time, then BYO seconds for STONES moves."""
    table = session.handle.between_games()
    table.time = TimeControl.from_time_settings(_seconds(main), _seconds(overtime), _stones(stones))
    table.clocks.clear()
    table.lose_followers()  # A bot hears its time settings only in the set-up.


@commands.add("time_left WHO SECONDS STONES")
def time_left(session: Session, who: str, seconds: str, stones: str) -> None:
    """Set the clock of the bot that genmove asks. STONES is 0 in main time."""
    table, who = session.handle.between_games(), parse_who(who)
    clock = _bot_and_clock(session, table, who)[1]
    clock.set_time_left(_seconds(seconds), _stones(stones))
    table.clocks[who] = clock


def _bot_and_clock(session: Session, table: Table, who: str) -> tuple[Entrant, Clock]:
    """The clock is a copy, so that a command which fails changes nothing."""
    seat = "first" if who in ("first", table.game.first) else "second"
    name = table.seats.get(who) or (table.game.first and table.seats.get(seat))
    bot = session.daemon.find_bot(name or _DEFAULT_BOT)
    bot = replace(bot, time=table.time or bot.time)
    return bot, copy(table.clocks.get(who) or Clock(bot.time))


def _seconds(text: str) -> float:
    if not 0 <= (seconds := number(text)) < 1e8:
        raise Failure("syntax error", f"{text} is not a time in seconds")
    return seconds


def _stones(text: str) -> int:
    if not 0 <= (stones := whole_number(text)) < 1_000_000:
        raise Failure("syntax error", f"{text} is not a number of stones")
    return stones

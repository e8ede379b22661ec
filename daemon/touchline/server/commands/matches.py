"""Commands for matches in the background. Their modules load with the first match."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import trio
from msgspec.structs import replace

from touchline.arbiter.events import as_json
from touchline.errors import TouchlineError, UserError
from touchline.players.clock import TimeControl
from touchline.players.entrant import distinct
from touchline_protocol.commands import CommandTable, number, whole_number
from touchline_protocol.messages import Failure

from ..daemon import check_sides
from ..limits import Quota
from ..records import show_record
from ..session import Session
from .arguments import read_options

if TYPE_CHECKING:
    from touchline.league.config.settings import League

    from ..match import Match

_KEYS = ("games", "time", "move-time", "margin", "seed", "sprt", "openings")

commands: CommandTable[Session] = CommandTable()


@commands.add("match NAME NAME [KEY=VALUE...]")
async def match(session: Session, first: str, second: str, *options: str) -> int:
    """Start a match under the table's game, and give its id.

    The keys are games, time, move-time, margin, seed, sprt and openings=random:N.
    """
    from ..match import Match

    daemon = session.daemon
    league = _read_league(session, first, second, options)
    running = Quota("running matches") if session.trusted else daemon.matches
    held = [(running, 1), (session.processes, sum(not bot.remote for bot in league.bots))]
    for quota, amount in held:
        quota.check(amount)
    session.matches.append(started := Match(league, daemon))
    for quota, amount in held:
        quota.take(amount)

    async def play() -> None:
        try:
            await started.play()
        finally:
            for quota, amount in held:
                quota.give(amount)

    session.nursery.start_soon(play)
    await started.begun.wait()
    if started.error and not started.played:
        session.matches.pop().close()
        raise started.error
    return len(session.matches)


@commands.add("match_status ID")
def match_status(session: Session, id: str) -> dict[str, Any]:
    """How a match stands: done, played, wins by bot, and draws."""
    match = _find(session, id)
    error = session.failure(match.error) if isinstance(match.error, TouchlineError) else match.error
    return match.status() | ({"error": str(error)} if error else {})


@commands.add("match_wait ID [SECONDS]")
async def match_wait(session: Session, id: str, seconds: str | None = None) -> dict[str, Any]:
    """The status, once the match is done or the time is up."""
    if (patience := float("inf") if seconds is None else number(seconds)) < 0:
        raise Failure("syntax error", "the seconds to wait cannot be negative")
    done = _find(session, id).done
    session.will_succeed = True
    with trio.move_on_after(patience):
        await done.wait()
    return match_status(session, id)


@commands.add("match_stop ID")
async def match_stop(session: Session, id: str) -> dict[str, Any]:
    """End a match now, without the game in progress, and give the status."""
    _find(session, id).stop()
    return await match_wait(session, id)


@commands.add("match_watch ID")
def match_watch(session: Session, id: str) -> None:
    """Send the events of a match's games to this connection."""
    match, number = _find(session, id), whole_number(id)
    session.watched.add(match)
    match.watch(lambda event: session.tell(as_json(event, match=number, game=event.id)))


@commands.add("match_record ID N")
async def match_record(session: Session, id: str, n: str) -> dict[str, Any]:
    """The record of a match's Nth game."""
    if not (record := await _find(session, id).record(whole_number(n))):
        raise Failure("not found", f"match {id} has not finished a game {n}")
    return show_record(record, trusted=session.trusted)


def _find(session: Session, id: str) -> "Match":
    if not 1 <= whole_number(id) <= len(session.matches):
        raise Failure("not found", f"there is no match {id}")
    return session.matches[whole_number(id) - 1]


def _read_league(session: Session, first: str, second: str, options: tuple[str, ...]) -> "League":
    from touchline.league.config.settings import read_league
    from touchline.league.config.values import Settings, count

    daemon, given = session.daemon, read_options(options, _KEYS)
    if not given.get("openings", "random:").startswith("random:"):
        raise Failure("not allowed", "a client names no file; use openings=random:N")
    bots = [daemon.find_bot(first), daemon.find_bot(second)]
    check_sides(bots)
    if given.keys() & {"time", "move-time"}:
        bots = [replace(bot, time=TimeControl()) for bot in bots]
    inherited = {"margin": daemon.terms.margin, "startup": daemon.terms.startup}
    settings = Settings({"game": session.table.description, **inherited, **given})
    try:
        league = read_league(settings, distinct(bots), Path(), settings.get("games", count))
    except UserError as error:
        raise Failure("unacceptable option", str(error)) from None
    if session.trusted:
        return league
    if (league.games or 0) > daemon.limits.games:
        raise Failure("too large", f"a match is limited to {daemon.limits.games:,} games")
    return replace(league, games=league.games or daemon.limits.games)

"""Commands for matches in the background. Their modules load with the first match."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import trio
from msgspec.structs import replace

from touchline.errors import TouchlineError, UserError
from touchline.games.errors import quote, suggest
from touchline.players.clock import TimeControl
from touchline.players.entrant import distinct
from touchline_protocol.commands import CommandTable, number, whole_number
from touchline_protocol.messages import Failure

from ..limits import Quota
from ..session import Session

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
    for quota, amount in [*held, (daemon.tables, 1)]:
        quota.check(amount)
    for quota, amount in [*held, (daemon.tables, 1)]:  # Its records stay, as a table's game does.
        quota.take(amount)

    async def play() -> None:
        try:
            await started.play()
        finally:
            for quota, amount in held:
                quota.give(amount)

    session.matches.append(started := Match(league, daemon))
    session.nursery.start_soon(play)
    await started.begun.wait()
    if started.error and not started.records:
        session.matches.pop()
        daemon.tables.give()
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
    with trio.move_on_after(patience):
        await _find(session, id).done.wait()
    return match_status(session, id)


@commands.add("match_stop ID")
async def match_stop(session: Session, id: str) -> dict[str, Any]:
    """End a match now, without the game in progress, and give the status."""
    _find(session, id).stop()
    return await match_wait(session, id)


@commands.add("match_record ID N")
def match_record(session: Session, id: str, n: str) -> dict[str, Any]:
    """The record of a match's Nth game."""
    if not (record := _find(session, id).records.get(whole_number(n))):
        raise Failure("not found", f"match {id} has not finished a game {n}")
    return (record if session.trusted else record.public()).to_dict()


def _find(session: Session, id: str) -> "Match":
    if not 1 <= whole_number(id) <= len(session.matches):
        raise Failure("not found", f"there is no match {id}")
    return session.matches[whole_number(id) - 1]


def _read_league(session: Session, first: str, second: str, options: tuple[str, ...]) -> "League":
    from touchline.league.config.settings import Settings, count, read_league

    daemon, given = session.daemon, _read_options(options)
    bots = [daemon.find_bot(first), daemon.find_bot(second)]
    if first == second and bots[0].remote:
        raise Failure("not allowed", "a remote bot plays one side at a time")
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


def _read_options(options: tuple[str, ...]) -> dict[str, str]:
    given: dict[str, str] = {}
    for option in options:
        key, equals, value = option.lower().partition("=")
        key = key.replace("_", "-")
        if not equals:
            raise Failure("syntax error", f"{quote(option)} is not of the form KEY=VALUE")
        if key not in _KEYS:
            raise Failure("unacceptable option", f"no key {quote(key)}; {suggest(key, _KEYS)}")
        if key in given:
            raise Failure("unacceptable option", f"{key} is given twice")
        if key == "openings" and not value.startswith("random:"):
            raise Failure("not allowed", "a client names no file; use openings=random:N")
        given[key] = value
    return given

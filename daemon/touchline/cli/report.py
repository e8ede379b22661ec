"""The summary of a match or a league, in the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, TextIO

from touchline.league.reports import words
from touchline.league.reports.ranking import buchholz
from touchline.league.reports.report import Report, report_of
from touchline.league.standings import Row
from touchline.stats.words import with_error
from touchline.store.database import Store
from touchline_protocol.messages import printable, shorten

from .figures import align

_WIDEST_CROSS_TABLE = 16

Column = Callable[[Row], object]


def print_report(league: Any, store: Store, usage: Mapping[str, Any], file: TextIO) -> None:
    from msgspec.structs import replace

    from touchline.league.reports.source import outline
    from touchline.store.notes import BotNotes

    description, members = outline(league, Path("league"))
    if not store.description().game:
        seed = int(store.settings()["seed"])
        store.describe(replace(description, seed=seed))
    store.put_members(members, whole=True)
    report = report_of(store)
    report.observations.usage = {n: BotNotes(u.cpu_seconds, u.peak_mb) for n, u in usage.items()}
    file.write("".join(f"{printable(line)}\n" for line in _summary(report, report.rows)))


def print_summary(store: Store, file: TextIO, *, all_versions: bool = False) -> None:
    report = report_of(store)
    rows = report.standings.all_versions if all_versions else report.rows
    file.write("".join(f"{printable(line)}\n" for line in _summary(report, rows)))


def _summary(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    yield from ("", words.terms(report), "")
    yield from _table(_columns(report), rows)
    if not report.games:
        yield "No games yet."
    elif report.duel:
        yield from words.duel_lines(report.duel, rated=report.rated)
    elif len(rows) <= _WIDEST_CROSS_TABLE:
        yield from _cross_table(report, rows)
    else:
        yield f"The cross table of more than {_WIDEST_CROSS_TABLE} bots is on the web page."
    if report.games:
        yield from words.facts(report)
    yield from words.warnings(report)


def _columns(report: Report) -> dict[str, Column]:
    """Only those that have something to say in this league."""
    description, seen = report.description, report.observations
    columns: dict[str, Column] = {"#": lambda row: row.rank, "bot": lambda row: row.name}
    if description.versions == "separate":
        columns["version"] = lambda row: shorten(row.version, 60) or None
    if description.rank_by == "points":
        columns["points"] = lambda row: f"{row.points:.15g}"
        if description.format == "swiss":
            tiebreak = buchholz(report.standings)
            columns["Buchholz"] = lambda row: f"{tiebreak[row.entry]:.15g}"
    # Between two bots the figure to read is their difference, which comes below the table.
    if report.rated and (len(report.standings.all_versions) != 2 or description.anchor):
        columns["Elo"] = lambda row: None if row.elo is None else _rating(row)
    for count in ("games", "wins", "draws", "losses", "forfeits"):
        columns[count] = attrgetter(count)
    if seen.margins and not report.duel:
        margins = {name: f"{each.mean:+z.1f}" for name, each in seen.margins.items()}
        columns["mean margin"] = _by_bot(margins)
    if used := {name: each for name, each in seen.usage.items() if each.peak_mb}:
        columns["CPU time"] = _by_bot({n: f"{each.cpu_seconds:.2f} s" for n, each in used.items()})
        columns["peak memory"] = _by_bot({n: f"{each.peak_mb:.0f} MB" for n, each in used.items()})
    return columns


def _rating(row: Row) -> str:
    return with_error(row.elo, row.elo_err95, 0)


def _by_bot(cells: Mapping[str, str]) -> Column:
    """A figure for all of a bot's versions, in the row of the newest."""
    return lambda row: cells.get(row.name) if row.rank else None


def _table(columns: Mapping[str, Column], rows: Sequence[Row]) -> Iterator[str]:
    cells = [[column(row) for column in columns.values()] for row in rows]
    yield from align(list(columns), cells, left=("bot", "version"))
    yield ""


def _cross_table(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    def points(bot: Row, other: Row) -> str:
        score = report.standings.between(bot, other)
        return f"{score.points:.15g}/{score.games}" if score.games else "."

    numbers = range(1, len(rows) + 1)
    cells = [
        [number, bot.name, *(points(bot, other) for other in rows)]
        for number, bot in zip(numbers, rows, strict=True)
    ]
    yield from align(["#", "bot", *(f"v {number}" for number in numbers)], cells, left=("bot",))
    yield ""

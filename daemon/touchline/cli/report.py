"""The summary of a match or a league, in the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import TextIO

from touchline.league.formats.knockout import Bracket, Tie
from touchline.league.reports import words
from touchline.league.reports.ranking import buchholz
from touchline.league.reports.report import Report, Tuned, report_of
from touchline.league.standings import Row
from touchline.stats.words import with_error
from touchline.store.database import Store
from touchline_protocol.messages import printable, shorten

from .figures import align

_WIDEST_CROSS_TABLE = 16

Column = Callable[[Row], object]


def print_summary(store: Store, file: TextIO, *, all_versions: bool = False) -> None:
    report = report_of(store)
    rows = report.standings.all_versions if all_versions else report.rows
    file.write("".join(f"{printable(line)}\n" for line in _summary(report, rows)))


def _summary(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    if terms := words.terms(report):
        yield from ("", terms, "")
    yield from _table(_columns(report), rows)
    if report.bracket:
        yield from _bracket(report.bracket)
    if not report.games:
        yield "No games yet."
    elif report.tuned:
        yield from _tuning(report, report.tuned)
    elif report.duel:
        yield from words.duel_lines(report.duel, rated=report.rated)
    elif not report.bracket:
        yield from _cross_table(report, rows)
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

    if len(rows) > _WIDEST_CROSS_TABLE:
        yield f"The cross table of more than {_WIDEST_CROSS_TABLE} bots is on the web page."
        return
    numbers = range(1, len(rows) + 1)
    cells = [
        [number, bot.name, *(points(bot, other) for other in rows)]
        for number, bot in zip(numbers, rows, strict=True)
    ]
    yield from align(["#", "bot", *(f"v {number}" for number in numbers)], cells, left=("bot",))
    yield ""


def _bracket(bracket: Bracket) -> Iterator[str]:
    """Each stage, with a line for each tie: the better seed first, the points, and who goes on."""
    labels = {name: f"({seed}) {name}" for seed, name in enumerate(bracket.seeds, 1)}

    def cells(tie: Tie) -> list[str]:
        one, other = (labels[name] if name else "?" for name in tie.bots)
        if tie.bye:
            return [one, "bye", "", ""]
        score = "-".join(f"{points:g}" for points in tie.points) if any(tie.points) else "v"
        how = " as the better seed" if tie.points[0] == tie.points[1] else ""
        return [one, score, other, f"{tie.winner} wins{how}" if tie.winner else ""]

    headings = "one", "score", "other", "winner"
    rows = [cells(tie) for ties in bracket.stages for tie in ties]
    lines = islice(align(headings, rows, left=headings), 1, None)  # One table keeps stages in line.
    for ties in bracket.stages:
        yield words.stage_name(len(ties))
        yield from (f"  {line}" for line in islice(lines, len(ties)))
    yield ""


def _tuning(report: Report, tuned: Tuned) -> Iterator[str]:
    yield f"Values after {tuned.path[-1].games} of {2 * report.description.planned} games:"
    rows = (
        [each.name, f"{tuned.best[each.name]:g}", f"{each.start:g}", f"{each.low:g}..{each.high:g}"]
        for each in report.description.parameters
    )
    yield from align(["option", "value", "start", "range"], rows, left=("option",))
    yield ""

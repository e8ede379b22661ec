"""What each page shows, whether it is served or published."""

from collections.abc import Iterator, Sequence

from touchline.games import GameError
from touchline.league.reports import words
from touchline.league.reports.report import Report
from touchline.league.standings import Row, Score
from touchline.stats.elo import bound
from touchline.store.database import Result
from touchline.store.description import Parameter

from .charts import Plot, Scale, parameter_plot, rating_plot, sprt_plot
from .overview import Overview
from .rating_history import Rating
from .render import Page
from .replay import Replay

GAMES_ON_A_PAGE = 50
GAMES_OF_A_BOT = 10

_BOTS_IN_CROSS_TABLE = 100
_LISTED_MOVES = 5000


def standings_panel(overview: Overview, most_rows: int | None = None) -> Page:
    """The bracket, the standings, the SPRT or the tuning, and the latest results."""
    report = overview.report
    duel, rows = report.duel, report.rows[:most_rows]
    values = {
        "report": report,
        "rows": rows,
        "scale": _interval_scale(rows),
        "states": {bot.name: bot.state for bot in report.status.members},
        "sprt_plot": duel and duel.trial and sprt_plot(duel.trial.path),
        "elo_bound": duel and bound(duel.pairs),
        "tuning": list(_parameters(report)),
        "warnings": list(words.warnings(report)),
        "facts": list(words.facts(report)) if report.games else [],
        "latest": overview.latest,
        "removed": _removed(report),
    }
    return Page("standings.html", values)


def roster_panel(overview: Overview) -> Page:
    """Who is playing, ready, absent, paused or broken."""
    status = overview.report.status.public()
    return Page("roster.html", {"bots": status.members, "running": overview.running})


def cross_table_page(report: Report) -> Page:
    return Page("cross_table.html", {"report": report, "rows": report.rows[:_BOTS_IN_CROSS_TABLE]})


def bot_page(
    report: Report,
    row: Row,
    ratings: Sequence[Rating] | None,
    results: Sequence[Result],
    forfeits: Sequence[Result],
) -> Page:
    """`results` and `forfeits` are its newest. `ratings` is None if they are not ready."""
    standings = report.standings
    versions = [other for other in standings.all_versions if other.name == row.name]
    uncounted = report.against_removed.get(row.name, Score())
    member = next((bot for bot in report.status.members if bot.name == row.name), None)
    scores = ((other, standings.between(row, other)) for other in standings.all_versions)
    values = {
        "report": report,
        "row": row,
        "member": member and member.public(),
        "plot": rating_plot(ratings) if ratings else None,
        "plot_is_late": ratings is None,
        "versions": versions,
        "opponents": [(other, score) for other, score in scores if score.games],
        "uncounted": uncounted,
        "stored": sum(each.games for each in versions or [row]) + uncounted.games,
        "results": results,
        "forfeits": forfeits,
        "reasons": {why: n for (name, why), n in report.forfeits.items() if name == row.name},
        "removed": _removed(report),
    }
    return Page("bot.html", values)


def games_page(
    report: Report,
    results: Sequence[Result],
    *,
    bot: str | None,
    forfeits: bool,
    before: int | None,
    more: bool,
) -> Page:
    listing = {"bot": bot, "forfeits": forfeits, "before": before, "more": more}
    return Page("games.html", {"results": results, "removed": _removed(report), **listing})


def served_replay_page(replay: Replay, move: int) -> Page:
    """With the position after this move drawn in, if its game is installed."""
    try:
        return replay_page(replay, move, frame=replay.frame(move))
    except GameError as error:
        return replay_page(replay, move, problem=str(error))


def replay_page(
    replay: Replay,
    move: int,
    *,
    frame: dict[str, str] | None = None,
    packed: str = "",
    problem: str = "",
) -> Page:
    """It has one `frame`, or all of them `packed`, or the `problem` that it has none."""
    start = max(0, move - 1) // _LISTED_MOVES * _LISTED_MOVES
    listed = range(start, min(start + _LISTED_MOVES, replay.length))
    board = {"frame": frame, "packed": packed, "problem": problem}
    return Page("replay.html", {"replay": replay, "move": move, "listed": listed, **board})


def _parameters(report: Report) -> Iterator[tuple[Parameter, float, Plot]]:
    """Each tuned option, the value to use, and the way that it has come."""
    description, tuned = report.description, report.tuned
    if not tuned:
        return
    for parameter in description.parameters:
        path = [(games, values[parameter.name]) for games, values in tuned.path]
        plot = parameter_plot(parameter, path, 2 * description.planned)
        yield parameter, tuned.best[parameter.name], plot


def _removed(report: Report) -> list[str]:
    return [row.name for row in report.removed]


def _interval_scale(rows: Sequence[Row]) -> Scale:
    """The scale that the standings' bars share."""
    return Scale.around(
        row.elo + side * row.elo_err95
        for row in rows
        if row.elo is not None and row.elo_err95 is not None
        for side in (-1, 1)
    )

"""The summary of a match or a league, as a person reads it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from touchline.league.config.settings import League
from touchline.league.standings import Standings, Tally, tally
from touchline.processes.usage import Usage
from touchline.stats.elo import estimate
from touchline.store.database import Store
from touchline_protocol.messages import printable

from .figures import describe_estimate, describe_sprt, with_error

_WIDEST_CROSS_TABLE = 16


def print_report(league: League, store: Store, usage: Mapping[str, Usage], file: TextIO) -> None:
    """The stored games, and what the bots have used, if any have run."""
    total = tally(store, league.names, league.sprt)
    standings = total.standings(league.anchor, rated=league.rated)
    # Wide enough that no name or figure is ever cut short.
    console = Console(file=file, width=10_000, markup=False, highlight=False, emoji=False)
    # The file may have been edited since the games were played.
    terms = {"game": league.terms.game, "time": str(league.time)} | store.settings()
    seed = f"; seed {terms['seed']}" if "seed" in terms else ""
    console.print("\n" + printable(f"{terms['game']}; {terms['time']}{seed}"))
    console.print("", _standings(standings, usage), "")
    if 2 < len(total.names) <= _WIDEST_CROSS_TABLE and total.games:
        console.print(_cross_table(standings), "")
    for line in _notes(league, standings, store.duplicates(league.names)):
        console.print(line)


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(heading), justify="left" if heading == "bot" else "right")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    return table


def _standings(standings: Standings, usage: Mapping[str, Usage]) -> Table:
    headings = ["#", "bot", "Elo", "games", "wins", "draws", "losses", "forfeits"]
    rows = []
    for rank, row in enumerate(standings.rows, 1):
        elo = "-" if row.elo is None else with_error(row.elo, row.elo_err95, 0)
        cells = [rank, row.name, elo, row.games, row.wins, row.draws, row.losses, row.forfeits]
        if (used := usage.get(row.name)) and used.peak_mb:
            cells += [f"{used.cpu_seconds:.2f} s", f"{used.peak_mb:.0f} MB"]
        elif usage:
            cells += ["-", "-"]
        rows.append(cells)
    return _table(headings + ["CPU time", "peak memory"] * bool(usage), rows)


def _cross_table(standings: Standings) -> Table:
    def points(bot: str, other: str) -> str:
        wins, draws, losses = standings.tally.between(bot, other)
        return f"{wins + draws / 2:.15g}/{games}" if (games := wins + draws + losses) else "."

    names = [row.name for row in standings.rows]
    rows = [[at, bot, *(points(bot, other) for other in names)] for at, bot in enumerate(names, 1)]
    return _table(["#", "bot", *(f"v {rank}" for rank in range(1, len(names) + 1))], rows)


def _notes(league: League, standings: Standings, duplicates: int) -> Iterator[str]:
    total = standings.tally
    if not total.games:
        yield "No games yet."
        return
    if len(total.names) == 2:
        yield from _duel(league, total)
    elif len(total.names) > _WIDEST_CROSS_TABLE:
        yield f"The cross table of more than {_WIDEST_CROSS_TABLE} bots is on the web page."
    if len(standings.groups) > 1:
        groups = "; ".join(" ".join(group) for group in standings.groups)
        yield f"The results do not connect all bots, so ratings compare only within: {groups}"
    black, draws, white = total.colours
    yield f"By colour: Black won {black}, White won {white}, {draws} drawn"
    forfeits = [f"{bot} {why} {n}" for (bot, why), n in sorted(total.forfeits.items())]
    yield f"Forfeits: {', '.join(forfeits) or 'none'}"
    advice = "; they make intervals too narrow, so vary the openings, e.g. with random:4"
    yield f"Duplicate games: {duplicates}{advice * bool(duplicates)}"


def _duel(league: League, total: Tally) -> Iterator[str]:
    first, second = total.names
    wins, draws, losses = total.between(first, second)
    yield f"{first} v {second}: +{wins} ={draws} -{losses}"
    if league.rated:
        yield f"Pairs scoring 0 to 2: {' '.join(map(str, total.pairs))}"
        yield describe_estimate(estimate(total.pairs))
    if trial := total.trial:
        yield f"{describe_sprt(trial.sprt, trial.llr)}, after {trial.pairs} pairs"

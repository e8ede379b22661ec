"""`touchline league status`"""

from pathlib import Path

import click

from touchline.league.reports.status import status as status_of

from ..figures import align, write_json
from .stored import file_argument, read_league


@click.command()
@file_argument
@click.option("--json", is_flag=True, help="One JSON object for each bot.")
def status(file: Path, json: bool) -> None:
    """Say whether the league is running, and the state of each bot.

    FILE is a league file or a database.
    """
    with read_league(file) as store:
        now, games = status_of(store), store.count()
    if json:
        write_json(now.to_dicts())
        return
    print(f"It is {'running' if now.running else 'not running'}. Games stored: {games}\n")
    headings = "bot", "version", "state", "cause"
    rows = ([bot.name, bot.version or None, bot.state, bot.cause] for bot in now.members)
    print(*align(headings, rows, left=headings), sep="\n")

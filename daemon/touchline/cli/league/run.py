"""`touchline league run`"""

import os
from pathlib import Path
from typing import Any

import click

from touchline.errors import UserError
from touchline.league.config.league_file import read_league_file

from .. import options
from ..running import Endpoints, run_league


@click.command()
@click.argument("file", type=options.FILE)
@options.listening
@options.run_page
@options.cluster
@click.option("--jobs", metavar="N", type=click.IntRange(1, 10_000), help="Games at once.")
@click.option("--json", is_flag=True, help="Write only records to stdout, one a line.")
@options.log_json
def run(file: Path, jobs: int | None, json: bool, **flags: Any) -> None:
    """Play the games that the league still lacks."""
    league = read_league_file(file)
    assert league.db
    # A league that has a database may have more bots in it, which joined.
    if len(league.bots) < 2 and league.format != "ladder" and not os.path.exists(league.db):  # noqa: PTH110
        where = f"a folder of {league.submissions}" if league.submissions else "a [bots.NAME] table"
        raise UserError(f"{file}: a league needs at least two bots, each in {where}")
    run_league(league, Endpoints.of(flags), json=json, jobs=jobs)

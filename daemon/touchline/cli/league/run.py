"""`touchline league run`"""

from pathlib import Path
from typing import Any

import click

from touchline.errors import UserError
from touchline.league.config.league_file import read_league_file

from .. import options
from .stored import file_argument


@click.command()
@file_argument
@options.listening
@options.web_page
@click.option("--cluster", metavar="ADDRESS", help="Play the games on this Dask scheduler.")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 10_000), help="Games at once.")
@click.option("--json", is_flag=True, help="Write only records to stdout, one a line.")
@options.log_json
def run(file: Path, jobs: int | None, **flags: Any) -> None:
    """Play the games that the league still lacks."""
    from msgspec.structs import replace

    from touchline.server.tokens import Tokens

    from ..running import run_league

    settings = read_league_file(file)
    if len(settings.bots) < 2:
        raise UserError(f"{file}: a league needs at least two bots, each in a [bots.NAME] table")
    settings = replace(settings, jobs=jobs or settings.jobs)
    run_league(settings, file.stem, tokens=Tokens(file), **flags)

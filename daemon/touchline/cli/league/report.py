"""`touchline league report`"""

from pathlib import Path

import click

from touchline.stats.words import counted

from .. import options
from .stored import file_argument, read_league


@click.command()
@file_argument
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def report(file: Path, folder: Path) -> None:
    """Write a private report for each bot's author."""
    from ..page import web_extra

    with web_extra("league report"):
        from touchline.web import publishing

    with read_league(file) as store:
        written = len(publishing.write_author_reports(store, folder))
    print(f"wrote {counted(written, 'report')} in {folder}; each is for its author alone")

"""`touchline league standings`"""

import json as json_module
import sys
from pathlib import Path

import click

from touchline.league.standings import Row, tally

from ..figures import write_csv
from .stored import file_argument, formats, open_league


@click.command()
@file_argument
@formats
def standings(file: Path, json: bool, csv: bool) -> None:
    """Show the standings, also during a run."""
    settings, store = open_league(file, json, csv)
    with store:
        if not (json or csv):
            from ..report import print_report

            print_report(settings, store, {}, sys.stdout)
            return
        rows = tally(store, settings.names).standings(settings.anchor, rated=settings.rated).rows
    if csv:
        write_csv(Row._fields, rows)
    else:
        for row in rows:
            print(json_module.dumps(row._asdict(), separators=(",", ":")))

"""`touchline league standings`"""

import sys
from pathlib import Path

import click

from touchline.league.reports.report import report_of
from touchline.league.standings import ROW_FIELDS

from ..figures import write_csv, write_json
from ..report import print_summary
from .stored import choose_format, file_argument, find_league, formats, warn


@click.command()
@file_argument
@formats
@click.option("--all-versions", is_flag=True, help="Also the versions that have been replaced.")
def standings(file: Path, json: bool, csv: bool, all_versions: bool) -> None:
    """Show the standings, also during a run.

    FILE is a league file or a database.
    """
    choose_format(json, csv)
    league = find_league(file)
    with league.read(warn) as store:
        if keys := league.unapplied(store):
            warn(
                f"{file} has changed ({', '.join(keys)}), and the standings will follow it after"
                " the next league run or league reload"
            )
        if not (json or csv):
            print_summary(store, sys.stdout, all_versions=all_versions)
            return
        table = report_of(store).standings
    rows = [row.to_dict() for row in (table.all_versions if all_versions else table.rows)]
    if csv:
        write_csv(ROW_FIELDS, (row.values() for row in rows))
    else:
        write_json(rows)

"""What the commands that read a stored league share."""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline.league.config.league_file import read_league_file
from touchline.league.config.settings import League
from touchline.store.database import Store

from .. import options

file_argument = click.argument("file", type=options.FILE)
formats = options.combined(
    click.option("--json", is_flag=True, help="One JSON object a line."),
    click.option("--csv", is_flag=True, help="A table that is safe to open in a spreadsheet."),
)


def open_league(file: Path, json: bool, csv: bool) -> tuple[League, Store]:
    if json and csv:
        raise UserError("choose one of --json and --csv")
    settings = read_league_file(file)
    assert settings.db
    return settings, Store.read(settings.db)

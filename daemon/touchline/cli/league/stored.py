"""What the commands that read a stored league share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from touchline.errors import UserError
from touchline_protocol.messages import printable

from .. import options

if TYPE_CHECKING:
    from touchline.league.reports.source import Source
    from touchline.store.database import Store

file_argument = click.argument("file", type=options.FILE)
formats = options.combined(
    click.option("--json", is_flag=True, help="One JSON object a line."),
    click.option("--csv", is_flag=True, help="A table that is safe to open in a spreadsheet."),
)


def warn(message: str) -> None:
    print(f"touchline: warning: {printable(message)}", file=sys.stderr)


def find_league(file: Path) -> "Source":
    """FILE is a league file or a database."""
    from touchline.league.reports.source import locate

    return locate(file, warn)


def read_league(file: Path) -> "Store":
    return find_league(file).read(warn)


def choose_format(json: bool, csv: bool) -> None:
    if json and csv:
        raise UserError("choose one of --json and --csv")

"""`touchline league backup`"""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline.stats.words import counted
from touchline.store.backup import back_up
from touchline.store.database import Store
from touchline_protocol.messages import printable

from .. import options
from .stored import file_argument, find_league, warn


@click.command()
@file_argument
@click.argument("dest", type=options.FILE)
def backup(file: Path, dest: Path) -> None:
    """Copy the database to DEST, also during a run, with the tokens' hashes beside it.

    FILE is a league file or a database. Nothing is overwritten.
    """
    league = find_league(file)
    if not league.db.exists():
        raise UserError(f"there is nothing to back up: {league.db} does not exist")
    with league.read(warn) as store:
        made = back_up(store, dest, league.tokens(store))
    with Store.read(dest) as copy:
        tokens = "".join(f", and the tokens' hashes to {path}" for path in made[1:])
        print(printable(f"Copied {counted(copy.count(), 'game')} to {dest}{tokens}"))

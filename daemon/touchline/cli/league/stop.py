"""`touchline league stop`"""

import json as json_module
from pathlib import Path

import click

from touchline.league.config.league_file import read_league_file
from touchline.store import lock

from .stored import file_argument


@click.command()
@file_argument
@click.option("--json", is_flag=True, help='Answer with {"stopping": true or false}.')
def stop(file: Path, json: bool) -> None:
    """End the league's run after the games in progress."""
    db = read_league_file(file).db
    assert db
    stopping = lock.request_stop(db)
    if json:
        print(json_module.dumps({"stopping": stopping}))
    else:
        print("The run will end after the games in progress." if stopping else "It is not running.")

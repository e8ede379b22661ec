"""`touchline league stop`"""

import json as json_module
from pathlib import Path

import click

from touchline.store import lock

from .stored import file_argument, find_league


@click.command()
@file_argument
@click.option("--json", is_flag=True, help='Answer with {"stopping": true or false}.')
def stop(file: Path, json: bool) -> None:
    """End the league's run after the games in progress.

    FILE is a league file or a database.
    """
    stopping = lock.request_stop(find_league(file).db)
    if json:
        print(json_module.dumps({"stopping": stopping}))
    else:
        print("The run will end after the games in progress." if stopping else "It is not running.")

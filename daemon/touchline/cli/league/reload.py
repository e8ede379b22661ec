"""`touchline league reload`"""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline.league.config.league_file import read_league_file
from touchline.store.lock import request_reload
from touchline_protocol.messages import printable

from .. import options


@click.command()
@click.argument("file", type=options.FILE)
def reload(file: Path) -> None:
    """Have the running league read its file again."""
    db = read_league_file(file).db
    assert db
    answer = request_reload(db)
    if answer is None:
        raise UserError(
            f"{file} is not running on {db}; `touchline league run` reads it as it starts"
        )
    if not answer.accepted:
        raise UserError.of_lines(answer.lines)
    for line in answer.lines or ["Nothing has changed."]:
        print(printable(line))

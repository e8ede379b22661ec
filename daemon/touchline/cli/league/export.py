"""`touchline league export`"""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline.games.errors import quote, suggest
from touchline.store.record import Record

from ..figures import write_csv
from .stored import choose_format, file_argument, formats, read_league

_CSV_FIELDS = (
    *("id", "round", "pair", "seed", "opening", "started", "game", "first", "second"),
    *("black", "white", "result", "reason", "winner", "detail"),
)


@click.command()
@file_argument
@formats
@click.option("--bot", metavar="NAME", help="Only this bot's games.")
@click.option("--public", is_flag=True, help="Leave out the bots' stderr.")
def export(file: Path, json: bool, csv: bool, bot: str | None, public: bool) -> None:
    """Write every stored game, also during a run; by default as JSON records.

    FILE is a league file or a database.
    """
    choose_format(json, csv)
    with read_league(file) as store:
        names = [member.name for member in store.members()]
        if bot is not None and bot not in names:
            raise UserError(f"--bot: {file} has no bot {quote(bot)}; {suggest(bot, names)}")
        records = map(Record.public, store.records(bot)) if public else store.records(bot)
        if csv:
            rows = (
                [*(getattr(record, field) for field in _CSV_FIELDS), " ".join(record.moves)]
                for record in records
            )
            write_csv([*_CSV_FIELDS, "moves"], rows)
        else:
            for record in records:
                print(record.to_json())

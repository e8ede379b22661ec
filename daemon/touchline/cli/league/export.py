"""`touchline league export`"""

from pathlib import Path

import click

from ..figures import write_csv
from .stored import file_argument, formats, open_league

_CSV_FIELDS = (
    *("id", "round", "pair", "seed", "opening", "started", "game", "first", "second"),
    *("black", "white", "result", "reason", "winner", "detail"),
)


@click.command()
@file_argument
@formats
def export(file: Path, json: bool, csv: bool) -> None:
    """Write every stored game, also during a run; by default as JSON records."""
    with open_league(file, json, csv)[1] as store:
        if csv:
            rows = (
                [*(getattr(record, field) for field in _CSV_FIELDS), " ".join(record.moves)]
                for record in store.records()
            )
            write_csv([*_CSV_FIELDS, "moves"], rows)
        else:
            for record in store.records():
                print(record.to_json())

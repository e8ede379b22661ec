"""`touchline league`"""

import json as json_module
import sys
from pathlib import Path
from typing import Any

import click

from touchline.arbiter.blame import UserError
from touchline.league import lock
from touchline.league.league_file import read_league_file
from touchline.league.settings import League
from touchline.league.standings import Row, tally
from touchline.league.store import Store

from . import options
from .figures import write_csv

_CSV_FIELDS = (
    *("id", "round", "pair", "seed", "opening", "started", "game", "first", "second"),
    *("black", "white", "result", "reason", "winner", "detail"),
)

_league_file = click.argument("file", type=options.FILE)
_formats = options.combined(
    click.option("--json", is_flag=True, help="One JSON object a line."),
    click.option("--csv", is_flag=True, help="A table that is safe to open in a spreadsheet."),
)


@click.group()
def league() -> None:
    """Run a league from a file, or look at one."""


@league.command()
@_league_file
@options.listening
@options.web_page
@click.option("--cluster", metavar="ADDRESS", help="Play the games on this Dask scheduler.")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 10_000), help="Games at once.")
@click.option("--json", is_flag=True, help="Write only records to stdout, one a line.")
@options.log_json
def run(file: Path, jobs: int | None, **flags: Any) -> None:
    """Play the games that the league still lacks."""
    from msgspec.structs import replace

    from touchline.server.tokens import Tokens

    from .running import run_league

    settings = read_league_file(file)
    if len(settings.bots) < 2:
        raise UserError(f"{file}: a league needs at least two bots, each in a [bots.NAME] table")
    settings = replace(settings, jobs=jobs or settings.jobs)
    run_league(settings, file.stem, tokens=Tokens(file), **flags)


@league.command()
@_league_file
@_formats
def standings(file: Path, json: bool, csv: bool) -> None:
    """Show the standings, also during a run."""
    settings, store = _open(file, json, csv)
    with store:
        if not (json or csv):
            from .report import print_report

            print_report(settings, store, {}, sys.stdout)
            return
        rows = tally(store, settings.names).standings(settings.anchor, rated=settings.rated).rows
    if csv:
        write_csv(Row._fields, rows)
    else:
        for row in rows:
            print(json_module.dumps(row._asdict(), separators=(",", ":")))


@league.command()
@_league_file
@_formats
def export(file: Path, json: bool, csv: bool) -> None:
    """Write every stored game, also during a run; by default as JSON records."""
    with _open(file, json, csv)[1] as store:
        if csv:
            rows = (
                [*(getattr(record, field) for field in _CSV_FIELDS), " ".join(record.moves)]
                for record in store.records()
            )
            write_csv([*_CSV_FIELDS, "moves"], rows)
        else:
            for record in store.records():
                print(record.to_json())


@league.command()
@_league_file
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


def _open(file: Path, json: bool, csv: bool) -> tuple[League, Store]:
    if json and csv:
        raise UserError("choose one of --json and --csv")
    settings = read_league_file(file)
    assert settings.db
    return settings, Store.read(settings.db)

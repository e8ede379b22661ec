"""`touchline show`"""

from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.games import Game, GameError, new_game
from touchline.league.config.files import read_records
from touchline.league.reports.source import names_a_league
from touchline.store.record import Record
from touchline_protocol.messages import printable

from . import options
from .figures import align
from .league.stored import find_league, warn


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--id", type=int, metavar="N", help="Which game; by default the first in the file.")
@click.option("--move", type=click.IntRange(0), metavar="N", help="After N moves, not at the end.")
@click.option("--svg", type=options.FILE, help="Also write a picture to this file.")
def show(file: Path, id: int | None, move: int | None, svg: Path | None) -> None:
    """Show a game's board, and what the bots said of their moves.

    FILE is a file of records, a league file or a database; - is records on stdin.
    """
    sources = [Path("/dev/stdin") if file == Path("-") else file]
    if file != Path("-") and names_a_league(file):
        league = find_league(file)
        sources.append(league.db)
        with league.read(warn) as store:
            record = next(store.records(), None) if id is None else store.get(id)
    else:
        record = next((each for each in read_records(sources[0]) if id in (None, each.id)), None)
    if record is None:
        raise UserError(f"{file} holds no game" + ("" if id is None else f" with id {id}"))
    if move is not None and move > len(record.moves):
        raise UserError(f"--move: that game has {len(record.moves)} moves")
    if move is not None and move < len(record.moves):
        record = replace(record, moves=record.moves[:move], result=None, detail="")
    game = _replay(record, file)
    if svg:
        if svg.exists() and any(each.exists() and svg.samefile(each) for each in sources):
            raise UserError(f"--svg would overwrite the records in {file}")
        try:
            svg.write_text(game.svg() + "\n", "utf-8")
        except OSError as error:
            raise UserError(f"cannot write {svg}: {error.strerror}") from None
    if record.black:
        print(printable(f"game {record.id}: {record.black} (black) v {record.white} (white)"))
    print(game.showboard())
    if record.detail:
        print(printable(record.detail))
    if any(record.info[: len(record.moves)]):
        print("", *_evaluations(record), sep="\n")


def _evaluations(record: Record) -> Iterator[str]:
    """A line for each move that came with information. Figures are for the player who moved."""
    rows = [
        {
            "#": number,
            "move": move,
            "win": None if info.win is None else f"{info.win:.1%}",
            "lead": None if info.lead is None else f"{info.lead:+zg}",
            "depth": info.depth,
            "nodes": info.nodes,
            "pv": " ".join(info.pv) or None,
            "comment": info.comment or None,
        }
        for number, (move, info) in enumerate(zip(record.moves, record.info, strict=False), 1)
        if info
    ]
    headings = [key for key in rows[0] if any(row[key] is not None for row in rows)]
    cells = ([row[key] for key in headings] for row in rows)
    return align(headings, cells, left=("move", "pv", "comment"))


def _replay(record: Record, source: Path) -> Game:
    game = None
    try:
        game = new_game(record.game)
        list(record.replay(game))
    except GameError as error:
        place = f", after {len(game.history)} moves" if game else ""
        raise UserError(f"{source}: game {record.id}{place}: {error}") from None
    return game

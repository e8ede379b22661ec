"""`touchline show`"""

from pathlib import Path

import click
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.games import Game, GameError, new_game
from touchline.league.config.files import read_records
from touchline.store.record import Record
from touchline_protocol.messages import printable

from . import options


@click.command()
@click.argument("records", type=options.FILE)
@click.option("--id", type=int, metavar="N", help="Which game; by default the first in the file.")
@click.option("--move", type=click.IntRange(0), metavar="N", help="After N moves, not at the end.")
@click.option("--svg", type=options.FILE, help="Also write a picture to this file.")
def show(records: Path, id: int | None, move: int | None, svg: Path | None) -> None:
    """Show a board from a file of records; - is stdin."""
    source = Path("/dev/stdin") if records == Path("-") else records
    record = next((each for each in read_records(source) if id in (None, each.id)), None)
    if record is None:
        raise UserError(f"{records} holds no game" + ("" if id is None else f" with id {id}"))
    if move is not None and move > len(record.moves):
        raise UserError(f"--move: that game has {len(record.moves)} moves")
    if move is not None and move < len(record.moves):
        record = replace(record, moves=record.moves[:move], result=None, detail="")
    game = _replay(record, records)
    if svg:
        if svg.exists() and svg.samefile(source):
            raise UserError(f"--svg would overwrite the records in {records}")
        try:
            svg.write_text(game.svg() + "\n", "utf-8")
        except OSError as error:
            raise UserError(f"cannot write {svg}: {error.strerror}") from None
    if record.black:
        print(printable(f"game {record.id}: {record.black} (black) v {record.white} (white)"))
    print(game.showboard())
    if record.detail:
        print(printable(record.detail))


def _replay(record: Record, source: Path) -> Game:
    game = None
    try:
        game = new_game(record.game)
        list(record.replay(game))
    except GameError as error:
        place = f", after {len(game.history)} moves" if game else ""
        raise UserError(f"{source}: game {record.id}{place}: {error}") from None
    return game

"""`touchline bot`"""

import os

import click

from touchline.errors import UserError
from touchline.games.errors import quote, suggest
from touchline.players.entrant import Entrant, sample_bots
from touchline_protocol.address import Address

from . import options


@click.command()
@click.argument("name")
@click.option("--listen", type=options.ADDRESS, help="Serve over TCP, as a tcp:// bot.")
def bot(name: str, listen: Address | None) -> None:
    """Run a sample bot on stdin: random, greedy or search."""
    if name not in sample_bots():
        raise UserError(f"there is no bot {quote(name)}; {suggest(name, list(sample_bots()))}")
    argv = Entrant(name, sample=name).command() + (["--listen", str(listen)] if listen else [])
    os.execv(argv[0], argv)

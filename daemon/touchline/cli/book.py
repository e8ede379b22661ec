"""`touchline book`"""

from functools import partial
from math import isnan
from typing import Any

import click

from touchline.errors import RefereeError, UserError
from touchline.league.book import write_book
from touchline.league.config.openings import Openings
from touchline.players.entrant import Entrant

from . import match_flags, options
from .signals import result_unless_signal


@click.command()
@click.argument("bot", type=options.BOT)
@click.option("--turns", metavar="N", type=click.IntRange(1), required=True, help="Of each line.")
@click.option("--count", metavar="K", type=click.IntRange(1), required=True, help="How many lines.")
@click.option(
    "--within",
    metavar="X",
    type=click.FloatRange(0, 0.5),
    default=0.1,
    help="How far from 0.5 the bot's winning chance may be. [0.1]",
)
@match_flags.game
@match_flags.option_of_the_bot
@match_flags.bots
@options.log_json
def book(bot: Entrant, turns: int, count: int, within: float, **flags: Any) -> None:
    """Print a file of balanced openings, none a mirror or rotation of another.

    BOT judges random openings, so it must report `win` in move_info.
    """
    league = match_flags.read_flags([bot], flags)
    if isnan(within):
        raise UserError("--within: expected a number from 0 to 0.5, not nan")
    try:
        openings = Openings.at_random(turns, league.terms.game)
    except ValueError as error:
        raise UserError(f"cannot make a book: {error}") from None
    write = partial(print, flush=True)
    shortfall = result_unless_signal(partial(write_book, league, openings, count, within, write))
    if shortfall:
        raise RefereeError(shortfall)

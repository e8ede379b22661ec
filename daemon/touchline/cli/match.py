"""`touchline match`"""

from typing import Any

import click
from msgspec.structs import replace

from touchline.players.entrant import Entrant, distinct

from . import match_flags, options
from .running import Endpoints, run_league


@click.command()
@click.argument("bots", nargs=2, type=options.BOT, metavar="BOT BOT")
@match_flags.game
@click.option("--games", metavar="N", help="How many games: 2, or with --sprt until its verdict.")
@click.option("--sprt", metavar="ELO0,ELO1", help="Stop once a sequential test has a verdict.")
@click.option("--model", metavar="NAME", help="The test's Elo: normalized (default) or logistic.")
@match_flags.option_of_any_bot
@match_flags.bots
@match_flags.games
@click.option("--versions", metavar="NAME", help="With --db: merged (the default) or separate.")
@click.option("--rank-by", metavar="NAME", help="elo (the default) or points.")
@options.cluster
@options.run_page
@click.option("--boards", is_flag=True, help="Show each game's final board.")
@click.option("--json", is_flag=True, help="Write only records to stdout, one a line.")
@options.log_json
def match(bots: tuple[Entrant, Entrant], boards: bool, json: bool, **flags: Any) -> None:
    """Play games between two bots.

    BOT is [LABEL=][msgpack:]TARGET. TARGET is a sample bot (random, greedy, search),
    tcp://HOST:PORT, a program, a folder with a bot.toml, or a command line in quotes.
    """
    league = match_flags.read_flags(distinct(bots), flags)
    league = replace(league, title=" v ".join(league.names))
    run_league(league, Endpoints.of(flags), json=json, boards=boards)

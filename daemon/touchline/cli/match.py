"""`touchline match`"""

from pathlib import Path
from typing import Any

import click

from touchline.errors import UserError
from touchline.games import GameError, parse_description
from touchline.league.config.settings import read_league
from touchline.league.config.values import BadSetting, Settings, count
from touchline.players.entrant import Entrant, distinct
from touchline_protocol.address import Address

from . import options
from .running import run_league


@click.command()
@click.argument("bots", nargs=2, type=options.BOT, metavar="BOT BOT")
@click.option("--game", metavar="NAME", help="edaraz (the default) or belt.")
@click.option("--size", metavar="N", help="The size of the board.")
@click.option("--rule", metavar="KEY=VALUE", multiple=True, help="One of the game's options.")
@click.option("--games", metavar="N", help="How many games: 2, or with --sprt until its verdict.")
@click.option("--seed", metavar="N", help="Seeds the bots and the openings.")
@click.option("--time", metavar="SPEC", help="Each bot's clock: 60, 60+0.5 or 600/30x5.")
@click.option("--move-time", metavar="S", help="Seconds for each turn.")
@click.option("--margin", metavar="S", help="Seconds of grace on each reply. [0.05]")
@click.option("--startup", metavar="S", help="Seconds to start, and to set up a game. [30]")
@click.option("--memory-mb", metavar="N", help="A cap on each bot's resident memory.")
@click.option("--jobs", metavar="N", help="Games at once. [1]")
@click.option("--openings", metavar="random:N|FILE", help="Start each pair with given turns.")
@click.option("--sprt", metavar="ELO0,ELO1", help="Stop once a sequential test has a verdict.")
@click.option("--model", metavar="NAME", help="The test's Elo: normalized (default) or logistic.")
@click.option("--db", metavar="FILE", help="Store the games; the same command then resumes.")
@click.option("--logs", metavar="DIR", help="Keep each game's exchange and the bots' stderr.")
@options.web_page
@click.option("--boards", is_flag=True, help="Show each game's final board.")
@click.option("--json", is_flag=True, help="Write only records to stdout, one a line.")
@options.log_json
def match(
    bots: tuple[Entrant, Entrant],
    size: str | None,
    rule: tuple[str, ...],
    web: Address | None,
    web_host: tuple[str, ...],
    boards: bool,
    json: bool,
    **given: Any,
) -> None:
    """Play games between two bots.

    BOT is [LABEL=][msgpack:]TARGET. TARGET is a sample bot (random, greedy, search),
    tcp://HOST:PORT, a program, or a command line in quotes.
    """
    try:
        sized = [] if size is None else [f"size={size}"]
        _, rules = parse_description(" ".join(["game", *sized, *rule]))
        settings = Settings({**given, "rules": rules})
        league = read_league(settings, distinct(bots), Path(), settings.get("games", count))
    except GameError as error:
        raise UserError(f"--rule: {error}") from None
    except BadSetting as error:
        flag = error.place[0].replace("_", "-")
        if flag == "rules":
            flag = "size" if sized and error.place[1] == "size" else "rule"
        raise UserError(f"--{flag}: {error.cause}") from None
    title = " v ".join(league.names)
    run_league(league, title, json=json, web=web, web_host=web_host, boards=boards)

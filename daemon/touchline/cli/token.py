"""`touchline token`"""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline.games.errors import quote
from touchline.league.config.league_file import read_league_file
from touchline.server.tokens import Tokens

from . import options


@click.command()
@click.argument("name")
@click.option("--config", type=options.FILE, required=True, help="The league file.")
def token(name: str, config: Path) -> None:
    """Print a new token for a remote bot, revoking its old one."""
    if not any(bot.name == name and bot.remote for bot in read_league_file(config).bots):
        advice = "give it a [bots.NAME] table with remote = true"
        raise UserError(f"{config} has no remote bot {quote(name)}; {advice}")
    print(Tokens(config).issue(name))

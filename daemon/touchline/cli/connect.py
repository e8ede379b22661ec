"""`touchline connect`"""

import ssl
from pathlib import Path

import click
from msgspec.structs import replace

from touchline.client.relay import BotRelay
from touchline.errors import UserError
from touchline.league.config.files import read_lines
from touchline.players.entrant import NAME, NAME_RULE, Entrant
from touchline_protocol.address import Address

from . import options
from .signals import run_until_signal


@click.command()
@click.argument("server", type=options.ADDRESS, metavar="HOST:PORT")
@click.argument("bot", type=options.BOT)
@click.option("--name", required=True, help="The bot's name on the server.")
@click.option("--token-file", type=options.FILE, required=True, help="A file with its token.")
@click.option("--tls", is_flag=True, help="Use TLS, and verify the server's certificate.")
@click.option("--tls-ca", type=options.FILE, help="Use TLS, and trust this authority alone.")
@options.log_json
def connect(
    server: Address, bot: Entrant, name: str, token_file: Path, tls: bool, tls_ca: Path | None
) -> None:
    """Put a bot on a server, and reconnect whenever it drops."""
    if not NAME.fullmatch(name):
        raise UserError(f"--name: a name is {NAME_RULE}")
    words = "".join(read_lines(token_file)).split()
    if len(words) != 1 or not words[0].isalnum():
        raise UserError(f"{token_file} should hold what `touchline token` printed, and only that")
    try:
        context = ssl.create_default_context(cafile=tls_ca) if tls or tls_ca else None
    except OSError as error:
        raise UserError(f"cannot load the authority in {tls_ca}: {error.strerror}") from None
    caller = BotRelay(replace(bot, name=name), words[0], server, context)
    raise click.exceptions.Exit(run_until_signal(caller.stay_connected))

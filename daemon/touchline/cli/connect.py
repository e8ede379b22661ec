"""`touchline connect`, and the flags that `join` shares with it."""

import ssl
from pathlib import Path

import click
from msgspec.structs import replace

from touchline.client.calling import Server
from touchline.client.relay import BotRelay
from touchline.errors import UserError
from touchline.league.config.builds import open_builds
from touchline.league.config.files import read_lines
from touchline.players.entrant import NAME, NAME_RULE, Entrant
from touchline_protocol.address import Address

from . import options
from .signals import run_until_signal


def _parse_name(text: str) -> str:
    if not NAME.fullmatch(text):
        raise ValueError(f"a name is {NAME_RULE}")
    return text


calling = options.combined(
    click.argument("address", type=options.ADDRESS, metavar="HOST:PORT"),
    click.option(
        "--name",
        type=options.Parsed("NAME", _parse_name),
        required=True,
        help="The bot's name on the server.",
    ),
    click.option("--tls", is_flag=True, help="Use TLS, and verify the server's certificate."),
    click.option("--tls-ca", type=options.FILE, help="Use TLS, and trust this authority alone."),
)


def find_server(address: Address, tls: bool, tls_ca: Path | None) -> Server:
    try:
        return Server(address, ssl.create_default_context(cafile=tls_ca) if tls or tls_ca else None)
    except OSError as error:
        raise UserError(f"cannot load the authority in {tls_ca}: {error.strerror}") from None


def read_secret(file: Path, command: str) -> str:
    words = "".join(read_lines(file)).split()
    if len(words) != 1 or not words[0].isalnum():
        raise UserError(f"{file} should hold what `{command}` printed, and only that")
    return words[0]


@click.command()
@calling
@click.argument("bot", type=options.BOT)
@click.option("--token-file", type=options.FILE, required=True, help="A file with its token.")
@options.log_json
def connect(
    address: Address, bot: Entrant, name: str, token_file: Path, tls: bool, tls_ca: Path | None
) -> None:
    """Put a bot on a server, and reconnect whenever it drops."""
    token = read_secret(token_file, "touchline token")
    server = find_server(address, tls, tls_ca)

    async def work() -> None:
        with open_builds() as builds:
            built, _ = await builds.build(replace(bot, name=name))
            await BotRelay(built, token, server).stay_connected()

    raise click.exceptions.Exit(run_until_signal(work))

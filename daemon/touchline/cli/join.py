"""`touchline join`"""

from functools import partial
from pathlib import Path

import click

from touchline.client import joining
from touchline_protocol.address import Address

from . import options
from .connect import calling, find_server, read_secret
from .signals import result_unless_signal


@click.command()
@calling
@click.option(
    "--invite-file", type=options.FILE, required=True, help="A file with the host's invitation."
)
def join(address: Address, name: str, invite_file: Path, tls: bool, tls_ca: Path | None) -> None:
    """Enter a league by invitation, and print the new bot's token."""
    invitation = read_secret(invite_file, "touchline token --invite")
    server = find_server(address, tls, tls_ca)
    print(result_unless_signal(partial(joining.join, server, name, invitation)))

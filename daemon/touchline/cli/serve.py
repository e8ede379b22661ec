"""`touchline serve`"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import trio

from touchline.nurseries import background
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline.server.stdio import serve_stdio
from touchline.server.tcp import serve_tcp
from touchline.server.tokens import Tokens
from touchline_protocol.address import Address

from . import options
from .ports import open_page, open_port
from .signals import run_until_signal


def _limit(name: str, help: str) -> Callable[[options.F], options.F]:
    default = getattr(Limits(), name)
    kind = click.IntRange(min=int(name in ("connections", "tables", "games")))
    return click.option(
        f"--max-{name}", name, type=kind, metavar="N", default=default, show_default=True, help=help
    )


@click.command()
@options.listening
@options.web_page
@click.option("--config", type=options.FILE, help="A league file, whose bots join the roster.")
@_limit("connections", "Clients at once.")
@_limit("tables", "Tables in the whole daemon.")
@_limit("moves", "Stored moves in the whole daemon.")
@_limit("processes", "Bot processes for TCP clients.")
@_limit("matches", "Running matches for TCP clients.")
@_limit("games", "Games in a TCP client's match.")
@click.option(
    "--max-idle",
    "idle",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="SECONDS",
    default=Limits().idle,
    show_default=True,
    help="How long a TCP client may stay silent.",
)
@options.log_json
def serve(
    listen: Address | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    web: Address | None,
    web_host: tuple[str, ...],
    config: Path | None,
    **limits: Any,
) -> None:
    """Answer the referee's protocol, on stdin or over TCP."""
    league = None
    if config:
        from touchline.league.config.league_file import read_league_file

        league = read_league_file(config)

    async def work() -> None:
        if config and league:
            daemon = Daemon(Limits(**limits), league.bots, league.terms, Tokens(config))
        else:
            daemon = Daemon(Limits(**limits))
        port = open_port(listen, tls_cert, tls_key)
        async with background() as nursery:
            if web:
                from touchline.store.database import Store

                connect = partial(open_session, daemon, REFEREE)
                daemon.onlooker, page = open_page(
                    web, web_host, title="Touchline", store=Store.temporary(), connect=connect
                )
                nursery.start_soon(page)
            await (serve_tcp(daemon, REFEREE, *port) if port else serve_stdio(daemon))
            if web and _stdin_is_null():
                await trio.sleep_forever()

    raise click.exceptions.Exit(run_until_signal(work))


def _stdin_is_null() -> bool:
    """As under a service manager, where only the page is wanted."""
    return os.path.samestat(os.fstat(0), Path(os.devnull).stat())

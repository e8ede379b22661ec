"""`touchline serve`"""

import gc
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import trio

from touchline.nurseries import background
from touchline.server.archive import GAMES_FOR_THE_PAGE
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline.server.stdio import serve_stdio
from touchline.server.tokens import Tokens
from touchline_protocol.address import Address

from . import options
from .signals import run_until_signal

# While a thread works out a slow view, the loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0002
# Every waiting connection holds young objects, so they are searched for garbage in small batches.
# Searching all objects stalls every table, so that waits until there are a million more.
_GARBAGE_THRESHOLDS = 700, 1, 500


def _limit(name: str, help: str) -> Callable[[options.F], options.F]:
    default = getattr(Limits(), name)
    kind = click.IntRange(min=int(name in ("connections", "tables", "backlog", "games")))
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
@_limit("backlog", "MiB of events that watchers have yet to be sent.")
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
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*_GARBAGE_THRESHOLDS)

    async def work() -> None:
        terms, tokens = (league.terms, Tokens(config)) if league and config else (None, None)
        daemon = Daemon(Limits(**limits), terms=terms, tokens=tokens)
        async with daemon.running(), background() as nursery:
            if league:
                from touchline.server.building import enter_league

                await enter_league(daemon, league, [tls_cert, tls_key])
            attend = _open_port(daemon, listen, tls_cert, tls_key)
            if web:
                nursery.start_soon(_open_page(daemon, web, web_host))
            await attend()
            if web and _stdin_is_null():
                await trio.sleep_forever()

    raise click.exceptions.Exit(run_until_signal(work))


def _open_port(
    daemon: Daemon, listen: Address | None, tls_cert: Path | None, tls_key: Path | None
) -> Callable[[], Awaitable[None]]:
    """What serves the clients: over TCP, or else on stdin."""
    if listen or tls_cert or tls_key:
        from touchline.server.tcp import serve_tcp

        from .ports import open_port

        if port := open_port(listen, tls_cert, tls_key):
            return partial(serve_tcp, daemon, REFEREE, *port)
    return partial(serve_stdio, daemon)


def _open_page(daemon: Daemon, web: Address, hosts: Sequence[str]) -> Callable[[], Awaitable[None]]:
    from .page import open_page

    connect = partial(open_session, daemon, REFEREE)
    store, daemon.archive.keep = daemon.archive.store, GAMES_FOR_THE_PAGE
    site, serve_page = open_page(web, hosts, title="Touchline", store=store, connect=connect)
    daemon.emit = site.emit
    return serve_page


def _stdin_is_null() -> bool:
    """As under a service manager, where only the page is wanted."""
    return os.path.samestat(os.fstat(0), Path(os.devnull).stat())

"""What `match` and `league run` share: the store, the ports, the display and the report."""

import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NoReturn

import click
import trio

from touchline.arbiter.events import Emit, Event
from touchline.errors import UserError
from touchline.games import new_game
from touchline.league.config.settings import League
from touchline.league.runner import Run
from touchline.nurseries import background
from touchline.players.player import Player, require
from touchline.server.commands import LEAGUE
from touchline.server.daemon import Daemon
from touchline.server.tcp import serve_tcp
from touchline.server.tokens import Tokens
from touchline.store import lock
from touchline.store.database import Store
from touchline_protocol.address import Address

from .ports import open_page, open_port
from .progress import Display
from .signals import run_until_signal

_LOOK_FOR_STOP_EVERY = 0.1


def run_league(
    league: League,
    title: str,
    *,
    json: bool,
    web: Address | None,
    web_host: tuple[str, ...],
    boards: bool = False,
    cluster: str | None = None,
    tokens: Tokens | None = None,
    listen: Address | None = None,
    tls_cert: Path | None = None,
    tls_key: Path | None = None,
) -> NoReturn:
    if not listen and (remote := [bot.name for bot in league.bots if bot.remote]):
        raise UserError(f"{remote[0]} is a remote bot, which needs --listen PORT to call in")
    _prepare_logs(league)
    with ExitStack() as stack:
        stop_wanted = stack.enter_context(lock.claim(league.db)) if league.db else None
        store = stack.enter_context(Store.open(league.db) if league.db else Store.temporary())
        daemon = Daemon(bots=league.bots, terms=league.terms, tokens=tokens)
        run = Run(league, store, daemon.lobby)
        display = Display(run, json=json, boards=boards)
        run.announce = display.announce

        async def work() -> None:
            onlookers: list[Emit] = [display.emit] if display.is_live else []
            async with background() as nursery:
                if port := open_port(listen, tls_cert, tls_key):
                    nursery.start_soon(_host, daemon, *port)
                if web:
                    site, page = open_page(
                        web,
                        web_host,
                        title=title,
                        store=store,
                        names=league.names,
                        anchor=league.anchor,
                        trial=lambda: run.tally.trial,
                        rated=league.rated,
                    )
                    onlookers.append(site.emit)
                    nursery.start_soon(page)
                if stop_wanted:
                    nursery.start_soon(_stop_when, stop_wanted, run)
                run.emit = partial(_tell, onlookers) if onlookers else None
                with display:
                    await run.play(isolated=bool(onlookers or port), cluster=cluster)
                await daemon.lobby.dismiss()

        try:
            status = run_until_signal(work)
        finally:
            if run.begun.is_set() and not isinstance(sys.exception(), BrokenPipeError):
                from .report import print_report

                print_report(league, store, run.usage, sys.stderr if json else sys.stdout)
    raise click.exceptions.Exit(status)


def _prepare_logs(league: League) -> None:
    if logs := league.terms.logs:
        try:
            Path(logs).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"cannot keep logs in {logs}: {error.strerror}") from None


async def _host(daemon: Daemon, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
    async def vet(player: Player) -> None:
        game = new_game(daemon.terms.game)
        require(player.bot.name, player.commands, game, against_all_phases=True)
        await player.try_out(game, daemon.terms.startup)

    daemon.lobby.vet = vet
    await serve_tcp(daemon, LEAGUE, listener, tls)


async def _stop_when(wanted: Callable[[], bool], run: Run) -> None:
    while not wanted():  # noqa: ASYNC110 - another process asks, through a file
        await trio.sleep(_LOOK_FOR_STOP_EVERY)
    run.stop()


def _tell(onlookers: list[Emit], event: Event) -> None:
    for emit in onlookers:
        emit(event)

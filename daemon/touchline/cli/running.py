"""What `match`, `tune` and `league run` share: the store, the ports, the display and the report."""

import os
import socket
import ssl
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self

import click
import trio

from touchline import log
from touchline.arbiter.events import Emit, Event
from touchline.errors import TouchlineError, UserError
from touchline.games import new_game
from touchline.league.config.league_file import read_league_file
from touchline.league.config.settings import League
from touchline.league.roster import Roster
from touchline.league.runner import Run
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.lobby import needs_a_port
from touchline.players.player import Player, require
from touchline.server.commands import LEAGUE
from touchline.server.daemon import Daemon
from touchline.server.tcp import serve_tcp
from touchline.server.tokens import Tokens
from touchline.store import lock
from touchline.store.database import Store
from touchline_protocol.address import Address

from .page import league_page
from .ports import open_port
from .progress import Display
from .signals import run_until_signal

_LOOK_FOR_REQUESTS_EVERY = 0.1


class Endpoints(NamedTuple):
    """Where a run can be reached, and where its games are played."""

    web: Address | None = None
    web_host: tuple[str, ...] = ()
    stay: bool = False
    cluster: str | None = None
    listen: Address | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    @classmethod
    def of(cls, flags: Mapping[str, Any]) -> Self:
        if flags["stay"] and not flags["web"]:
            raise UserError("--stay goes with --web, whose page it keeps up")
        return cls(**{key: flags[key] for key in cls._fields if key in flags})


def run_league(
    league: League,
    endpoints: Endpoints,
    *,
    json: bool,
    jobs: int | None = None,
    lists_games: bool = True,
    boards: bool = False,
    conclude: Callable[[Store], None] | None = None,
) -> NoReturn:
    """With `json`, the report goes to stderr. `conclude` may add to it."""
    _prepare(league, endpoints)
    with ExitStack() as stack:
        holding = stack.enter_context(ExitStack())
        claim = holding.enter_context(lock.claim(league.db)) if league.db else None
        store = stack.enter_context(_open_store(league))
        roster, tokens = Roster(), Tokens(league.file) if league.file else None
        daemon = Daemon(roster=roster, terms=league.terms, tokens=tokens)
        run = Run(league, store, daemon.lobby if endpoints.listen else None, roster)
        display = Display(run, json=json, boards=boards, lists_games=lists_games)
        run.announce = display.announce
        is_reported = False

        def report() -> None:
            nonlocal is_reported
            if not is_reported and run.begun.is_set() and not run.is_announcing:
                from .report import print_summary

                is_reported = True
                log.flush()
                print_summary(store, sys.stderr if json else sys.stdout)
                if conclude:
                    conclude(store)
                sys.stdout.flush()

        async def work() -> None:
            secrets = [path for path in (endpoints.tls_cert, endpoints.tls_key) if path]
            port = open_port(endpoints.listen, endpoints.tls_cert, endpoints.tls_key)
            async with league_page(
                store, endpoints.web, endpoints.web_host, db=league.db, trouble=lambda: run.trouble
            ) as page:
                onlookers: list[Emit] = [display.emit] if display.is_live else []
                onlookers += [page.emit] if page else []
                run.emit = partial(_tell, onlookers) if onlookers else None
                async with background() as nursery:
                    if port:
                        nursery.start_soon(_host, daemon, *port)
                    if claim:
                        nursery.start_soon(_serve_requests, claim, run, daemon, endpoints)
                    with display:
                        isolated = bool(onlookers or port or league.file)
                        await run.play(
                            jobs=jobs, isolated=isolated, cluster=endpoints.cluster, secrets=secrets
                        )
                    await daemon.lobby.dismiss()
                holding.close()
                if page and endpoints.stay:
                    await page.finish()
                    await trio.to_thread.run_sync(report)
                    await page.stay()

        try:
            status = run_until_signal(work)
        except TouchlineError:
            with suppress(TouchlineError):  # What ended the run may keep the store from being read.
                report()
            raise
        report()
    if run.is_announcing:  # Its thread holds stdout, which Python would wait for on the way out.
        os._exit(status)
    raise click.exceptions.Exit(status)


def _open_store(league: League) -> Store:
    if not league.db:
        return Store.temporary()
    return Store.open(league.db, league.outline(), lambda text: logger().warning(text))


def _prepare(league: League, endpoints: Endpoints) -> None:
    remote = [bot.name for bot in league.bots if bot.remote and not bot.paused]
    if remote and not endpoints.listen:
        raise needs_a_port(remote[0])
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


async def _serve_requests(
    claim: lock.Claim, run: Run, daemon: Daemon, endpoints: Endpoints
) -> None:
    """Other commands reach the run through its lock file."""

    async def reload(request: lock.Request) -> None:
        try:
            if not run.league.file:
                raise UserError(f"{run.league.db} is held by a match, which has no file to read")
            league = await trio.to_thread.run_sync(read_league_file, run.league.file)
            _prepare(league, endpoints)
            answer = lock.Answer(True, await run.reload(league))
            daemon.terms = league.terms
            logger().info("reloaded", changes=answer.lines)
        except TouchlineError as error:
            answer = lock.Answer(False, error.lines)
        claim.answer(request, answer)

    async with background() as nursery:
        while True:
            for request in claim.requests():
                if request.kind == "stop":
                    run.stop()
                else:
                    nursery.start_soon(reload, request)
            await trio.sleep(_LOOK_FOR_REQUESTS_EVERY)


def _tell(onlookers: list[Emit], event: Event) -> None:
    for emit in onlookers:
        emit(event)

"""A league with a port, in this process."""

from collections import Counter
from contextlib import asynccontextmanager

import trio

from tests.server.peers import LOOPBACK, Visitor
from touchline.cli.running import _host
from touchline.league.config.league_file import read_league_file
from touchline.league.runner import Run
from touchline.nurseries import background
from touchline.server import tcp
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens
from touchline.store.database import Store
from touchline_protocol.address import Address


def remote(*names):
    return "".join(f"[bots.{name}]\nremote = true\n" for name in names)


class Host:
    """A league that runs in this process."""

    def __init__(self, file, store, port, nursery):
        league, self.tokens = read_league_file(file), Tokens(file)
        self.daemon = Daemon(terms=league.terms, tokens=self.tokens)
        self.run, self.records = Run(league, store, self.daemon.lobby, self.daemon.roster), []
        self.run.announce = self.records.append
        self.done, self.port, self._nursery = trio.Event(), port, nursery

    def admit(self, name, **options):
        visitor = Visitor(name, self.tokens.issue(name), **options)
        self._nursery.start_soon(visitor.visit, self.port)
        return visitor

    def games(self):
        return Counter(name for record in self.records for name in (record.black, record.white))

    async def play(self):
        await self.run.play()
        self.done.set()


@asynccontextmanager
async def hosting(folder, text):
    file = folder / "league.toml"
    file.write_text("seed = 1\nrules = { size = 3, limit = 6, komi = 1 }\n" + text)
    with Store.temporary() as store, tcp.listen(Address(LOOPBACK, 0)) as listener:
        async with background() as nursery:
            host = Host(file, store, tcp.address_of(listener).port, nursery)
            nursery.start_soon(_host, host.daemon, listener, None)
            nursery.start_soon(host.play)
            yield host

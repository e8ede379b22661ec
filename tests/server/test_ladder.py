"""Remote bots in leagues."""

from collections import Counter
from contextlib import asynccontextmanager

import pytest
import trio

from tests.server.peers import LOOPBACK, Visitor, until
from tests.support import ROOT, json_lines, running, touchline
from touchline.cli.running import _host
from touchline.league.config.league_file import read_league_file
from touchline.league.config.settings import FORMATS
from touchline.league.runner import Run
from touchline.nurseries import background
from touchline.server import tcp
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens
from touchline.store.database import Store
from touchline_protocol.address import Address

LOCAL = '[bots.house]\ncommand = "random"\n'


def remote(*names):
    return "".join(f"[bots.{name}]\nremote = true\n" for name in names)


class Host:
    """A league that runs in this process."""

    def __init__(self, file, store, port, nursery):
        league, self._tokens = read_league_file(file), Tokens(file)
        self.daemon = Daemon(terms=league.terms, tokens=self._tokens)
        self.run, self.records = Run(league, store, self.daemon.lobby, self.daemon.roster), []
        self.run.announce = self.records.append
        self.done, self.port, self._nursery = trio.Event(), port, nursery

    def admit(self, name, **options):
        visitor = Visitor(name, self._tokens.issue(name), **options)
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


@pytest.mark.parametrize("format", FORMATS)
async def test_local_and_remote_bots_meet(tmp_path, format):
    text = f'format = "{format}"\nrounds = 3\n' + "tiebreak = 0\n" * (format == "knockout")
    text += LOCAL + remote("ann", "bob", "cyd")
    async with hosting(tmp_path, text) as host:
        for name in ("ann", "bob", "cyd"):
            host.admit(name)
        await host.done.wait()
    assert len(host.records) == {"round-robin": 36, "gauntlet": 18, "knockout": 18}.get(format, 12)
    assert host.games().keys() == {"house", "ann", "bob", "cyd"}
    assert {record.detail for record in host.records} == {""}


async def test_games_wait_while_a_bot_is_away_and_others_go_on(tmp_path):
    async with hosting(tmp_path, "rounds = 2\n" + remote("ann", "bob", "cyd")) as host:
        gone = host.admit("cyd")
        await until(lambda: host.daemon.lobby.is_free("cyd"))
        await gone.peer.close()
        host.admit("ann")
        host.admit("bob")
        await until(lambda: len(host.records) == 4)
        assert (host.games(), host.done.is_set()) == ({"ann": 4, "bob": 4}, False)
        host.admit("cyd")
        await host.done.wait()
    assert set(host.games().values()) == {8}
    assert {record.detail for record in host.records} == {""}


async def test_a_bot_that_leaves_as_its_game_is_set_up_holds_up_nobody(tmp_path):
    async with hosting(tmp_path, remote("ann", "bob")) as host:
        lobby, lease = host.daemon.lobby, host.daemon.lobby.lease

        async def lease_too_late(name):
            if name == "bob":
                await bob.peer.close()
                host.run.stop()
            return await lease(name)

        lobby.lease = lease_too_late
        host.admit("ann")
        bob = host.admit("bob")
        await host.done.wait()
        assert (host.records, lobby.is_free("ann")) == ([], True)


async def test_a_bot_that_returns_unfit_is_turned_away_and_the_league_goes_on(tmp_path):
    async def drop(game):
        return None

    async def resign(game):
        return "resign"

    async with hosting(tmp_path, remote("ann", "bob")) as host:
        ann = host.admit("ann")
        ann.think = drop
        host.admit("bob")
        await until(lambda: ann.heard and "genmove black" in ann.heard[0])
        unfit = host.admit("ann", commands=["list_commands", "clear_board", "play", "genmove"])
        unfit.think = resign
        await until(lambda: unfit.heard and any("# refused" in line for line in unfit.heard[0]))
        assert unfit.heard[0][-1].startswith("# refused: ann cannot hear size=3")
        host.admit("ann")
        await host.done.wait()
    assert [record.reason for record in host.records] == ["resign", "limit"]


async def test_the_example_ladder_runs_until_it_is_stopped(tmp_path):
    def command(*args):
        return trio.to_thread.run_sync(touchline, "league", *args, file, "--json")

    async def resign(game):
        return "resign"

    def visitors_games():
        return [game for game in json_lines(ladder.stdout) if "alpha" in game["versions"]]

    file = tmp_path / "ladder.toml"
    file.write_text((ROOT / "examples/ladder.toml").read_text().replace("size = 7", "size = 3"))
    alpha = Visitor("alpha", Tokens(file).issue("alpha"), [*Visitor.COMMANDS, "quit"])
    alpha.think = resign
    with running("league", "run", file, "--listen", 0, "--json") as ladder:
        async with background() as nursery:
            nursery.start_soon(alpha.visit, ladder.port())
            await until(lambda: len(visitors_games()) >= 4)
            assert json_lines((await command("stop")).stdout) == [{"stopping": True}]
            assert await trio.to_thread.run_sync(ladder.wait) == 0
        played, log = visitors_games(), ladder.stderr
    rows = {row["name"]: row for row in json_lines((await command("standings")).stdout)}
    assert rows["greedy"]["elo"] == 1000 > rows["alpha"]["elo"]
    assert rows["alpha"]["losses"] == len(played) == len(alpha.results)
    assert alpha.heard[0][-1] == "quit"
    assert rows["beta"]["games"] == 0
    assert alpha.token not in log and "Traceback" not in log

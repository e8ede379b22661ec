"""Remote bots in leagues."""

import pytest
import trio

from tests.server.hosts import hosting, remote
from tests.server.peers import Visitor, until
from tests.support import ROOT, json_lines, running, touchline
from touchline.league.config.settings import FORMATS
from touchline.nurseries import background
from touchline.server.tokens import Tokens

LOCAL = '[bots.house]\ncommand = "random"\n'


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

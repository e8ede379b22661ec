"""Leagues that change while they run, or between runs, at a chosen moment."""

import json
from collections import Counter
from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from tests.league.leagues import picker, play, report, stored, write_league
from tests.server.hosts import hosting, remote
from tests.server.peers import Peer, until
from touchline.errors import Aborted, UserError
from touchline.league import membership
from touchline.league.admission import Admission
from touchline.league.config.league_file import read_league_file
from touchline.league.executors.placement import Placement
from touchline.league.reloading import changed_bots
from touchline.league.runner import Run
from touchline.nurseries import background, together
from touchline.players.entrant import Entrant
from touchline.processes.program import Sandbox
from touchline.store.database import Store
from touchline.store.description import Member

PAUSED = "paused = true"


class Gated:
    """A league of bots that wait in their first move until `open`."""

    def __init__(self, folder, **settings):
        self.folder, self.settings, self.records = folder, settings, []
        self.gate = folder / "gate"
        self.gate.touch()

    def bot(self, *options):
        return picker(f"gate={self.gate}", *options)

    def write(self, bots, **changes):
        bots = dict.fromkeys(bots, self.bot()) if isinstance(bots, str) else bots
        return write_league(self.folder, bots, **self.settings | changes)

    @asynccontextmanager
    async def running(self, bots, **changes):
        """The block begins in the first game, and the run goes on to its end after it."""
        league = read_league_file(self.write(bots, **changes))
        with Store.open(league.db, league.outline()) as store:
            self.run = Run(league, store)
            self.run.announce = self.records.append
            async with together() as nursery:
                nursery.start_soon(self.run.play)
                await until(self.gate.read_text)
                yield
                self.open()

    async def reload(self, bots, **changes):
        return await self.run.reload(read_league_file(self.write(bots, **changes)))

    def open(self):
        self.gate.unlink(missing_ok=True)


@pytest.mark.parametrize("format", ["round-robin", "gauntlet", "swiss", "knockout"])
async def test_a_bot_that_is_paused_in_mid_pair_gets_its_games_when_it_is_back(tmp_path, format):
    league = Gated(tmp_path, format=format, rounds=2)
    async with league.running("abcd"):
        rival = next(name for name in "bcd" if name in league.run._attendance.playing)
        assert await league.reload("abcd", extra={rival: PAUSED}) == [f"paused {rival}"]
    assert sum(rival in (game.black, game.white) for game in league.records) == 1
    await play(path := league.write("abcd"))
    games = stored(path)
    assert list(games) == list(range(1, len(games) + 1)) or format == "knockout"
    assert set(Counter((id + 1) // 2 for id in games).values()) == {2}
    assert (await play(path))[1] == []


async def test_a_run_does_not_end_while_a_reload_checks_a_new_bot(tmp_path, monkeypatch):
    async def examine_late(*args):
        league.open()
        await until(lambda: len(league.records) == 2)
        return await examine(*args)

    league, examine = Gated(tmp_path), Admission.examine
    async with league.running("ab"):
        monkeypatch.setattr(Admission, "examine", examine_late)
        assert await league.reload("abc") == ["added c"]
    assert len(league.records) == 6
    with pytest.raises(UserError, match="the run is ending"):
        await league.reload("abcd")


async def test_fewer_rounds_end_a_run_sooner(tmp_path):
    league = Gated(tmp_path)
    async with league.running("abc", rounds=1000):
        await league.reload("abc", rounds=1)
    assert len(league.records) == 6


def test_a_new_rival_is_no_change_to_a_sandboxed_bot():
    bot = Entrant("a", sandbox=Sandbox())
    beside_a_rival = replace(bot, sandbox=Sandbox(hidden=("/entries/b",)))
    assert list(changed_bots({"a": bot}, {"a": beside_a_rival})) == []


def versions_of_a(records):
    return Counter(game.version_of("a") for game in records)


async def test_a_version_that_comes_back_plays_only_what_it_lacks(tmp_path):
    league = Gated(tmp_path, versions="separate")
    await play(league.write({"a": picker("version=1"), "b": picker()}))
    async with league.running({"a": league.bot("version=2"), "b": picker()}, rounds=2):
        await league.reload({"a": picker("version=1"), "b": picker()}, rounds=2)
    assert versions_of_a(league.records) == {"2": 1, "1": 2}
    assert [game.round for game in league.records[1:]] == [2, 2]


async def test_a_version_that_a_game_reveals_plays_whole_pairs(tmp_path, monkeypatch):
    (version := tmp_path / "version").write_text("1")
    league = Gated(tmp_path, versions="separate", rounds=2)
    bots = {"a": picker(f"version_file={version}"), "b": league.bot()}
    play_game = Placement.play

    async def play_with_a_new_process(self, spec, emit):
        """From the second pair on, `a` is started afresh, and so reads its file again."""
        if spec.id == 3:
            version.write_text("2")
        if spec.id == 4:
            assert await league.reload(bots) == []
        if spec.id >= 3:
            first, second = (replace(bot, stamp="new") for bot in (spec.first, spec.second))
            spec = replace(spec, first=first, second=second)
        return await play_game(self, spec, emit)

    monkeypatch.setattr(Placement, "play", play_with_a_new_process)
    async with league.running(bots):
        pass
    assert versions_of_a(league.records) == {"1": 2, "2": 4}


async def test_a_void_game_of_an_old_version_is_not_played_by_the_new(tmp_path, monkeypatch):
    async def spoil_the_second_game(self, spec, emit):
        if spec.id == 2:
            await league.reload({"a": picker("version=2"), "b": picker()})
            raise Aborted("its worker died")
        return await play_game(self, spec, emit)

    league, play_game = Gated(tmp_path, versions="separate"), Placement.play
    monkeypatch.setattr(Placement, "play", spoil_the_second_game)
    async with league.running({"a": league.bot("version=1"), "b": picker()}):
        pass
    assert [(game.id, game.version_of("a")) for game in league.records] == [
        (1, "1"),
        (3, "2"),
        (4, "2"),
    ]


async def test_a_database_is_not_read_as_a_league_file(tmp_path):
    Store.open(path := tmp_path / "league.db").close()
    with pytest.raises(UserError, match="is a database"):
        read_league_file(path)


async def test_a_knockout_says_whom_it_waits_for_and_takes_no_latecomer(tmp_path):
    league = Gated(tmp_path, format="knockout")
    async with league.running("abc"):
        changes = await league.reload("abcd", extra={"a": PAUSED})
    assert changes[0] == "paused a"
    assert changes[1].startswith("cannot play: d ")
    assert league.run.schedule.format.held_up_by() == {"a"}


async def test_a_knockout_keeps_the_same_bots_however_often_it_is_run(tmp_path):
    bots = {"gone": "./gone", "a": picker(), "b": picker(), "c": picker()}
    path = write_league(tmp_path, bots, format="knockout", top=2, on_broken="skip")
    for stop_after in (1, None, None):
        await play(path, stop_after)
        states = {bot.name: bot.state for bot in report(path).status.members}
        assert states == {"gone": "broken", "a": "ready", "b": "ready"}


async def test_a_knockout_needs_two_seeds(tmp_path):
    with pytest.raises(UserError, match="needs two bots"):
        await play(write_league(tmp_path, "a b", format="knockout", extra={"b": PAUSED}))


async def test_a_round_that_is_cut_before_its_first_game_gives_no_bye(tmp_path):
    terms = {"format": "swiss", "rank_by": "points"}
    await play(path := write_league(tmp_path, rounds=2, **terms))
    with Store.open(path.with_suffix(".db")) as store:
        store.forget(3)
        store.forget(4)
    await play(write_league(tmp_path, rounds=1, **terms))
    assert sum(row.points for row in report(path).rows) == 4


@pytest.mark.parametrize("bots", ["a", "a b"])
async def test_a_run_without_a_port_does_not_wait_for_a_bot_that_joined(tmp_path, bots):
    await play(path := write_league(tmp_path, "a b"))
    with Store.open(path.with_suffix(".db")) as store:
        store.put_members([Member(name="guest", remote=True, joined=True)])
    with pytest.raises(UserError, match=r"guest .* needs --listen"):
        await play(write_league(tmp_path, bots))


async def call_in(host, name, version="1"):
    """A remote bot that has the option `depth`, and resigns."""
    answers = {
        "list_commands": "list_commands version options set_option position genmove",
        "version": version,
        "options": json.dumps([{"name": "depth", "type": "int", "default": 1}]),
        "genmove": "resign",
    }
    async with await Peer.connect(host.port) as peer:
        await peer.do(f"login {name} {host.tokens.issue(name)}")
        while line := await peer.read_to(b"\n"):
            await peer.send(f"= {answers.get(line.split()[0], '')}\n\n")


HOUSE = f"[bots.house]\ncommand = {json.dumps(picker())}\n"


async def test_a_remote_bot_with_options_is_one_version(tmp_path):
    text = 'versions = "separate"\nrounds = 2\n' + HOUSE + remote("a") + "options = { depth = 3 }"
    async with hosting(tmp_path, text) as host, background() as nursery:
        nursery.start_soon(call_in, host, "a")
        await host.done.wait()
    assert versions_of_a(host.records) == {"1 depth=3": 4}
    assert [game.id for game in host.records] == [1, 2, 3, 4]


async def test_an_option_that_a_remote_bot_lacks_refuses_the_reload(tmp_path):
    async with hosting(tmp_path, remote("b", "a")) as host, background() as nursery:
        nursery.start_soon(call_in, host, "a")
        await until(lambda: host.daemon.lobby.is_free("a"))
        path = tmp_path / "league.toml"
        path.write_text(path.read_text() + "options = { dept = 3 }")
        with pytest.raises(UserError, match="no option 'dept'"):
            await host.run.reload(read_league_file(path))
        nursery.start_soon(call_in, host, "b")
        await host.done.wait()
    assert len(host.records) == 2


async def test_a_reload_forgives_a_remote_bot_its_many_versions(tmp_path, monkeypatch):
    monkeypatch.setattr(membership, "MOST_VERSION_CHANGES", 2)
    text = 'versions = "separate"\n' + remote("a", "b", "c")
    async with hosting(tmp_path, text) as host, background() as nursery:
        attendance = host.run._attendance
        for version in "123":
            nursery.start_soon(call_in, host, "a", version)
            await until(lambda v=version: attendance.versions.get("a") == v or attendance.broken)
        await host.run.reload(host.run.league)
        await until(lambda: attendance.versions["a"] == "3")
        assert not attendance.broken

"""Worker processes that are stopped, killed, added and taken away."""

import os
import signal

import psutil
import pytest
import trio

from tests.arbiter.stage import SHORT, puppet, survivors, until
from tests.executors.waiting import TERMS, bot_in, parent, waiting_game
from tests.processes.trying import needs_bubblewrap, trier
from tests.support import is_alive
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, UserError
from touchline.league.executors import worker, workers
from touchline.league.executors.placement import open_executor
from touchline.processes.cores import HomeCore, usable_cores
from touchline.processes.program import Sandbox

TWO_CORES = pytest.mark.skipif(len(usable_cores()) < 2, reason="it takes two cores")


@pytest.mark.parametrize("blow", ["stopped", "killed with its warden"])
async def test_a_lost_workers_game_is_void_and_its_bots_are_ended(
    tmp_path, monkeypatch, capsys, blow
):
    async def strike():
        pid = parent(await bot_in(tmp_path))
        await until(lambda: sum(map(bytes.isdigit, executor._workers._team[0]._wards)) == 2)
        os.kill(pid, signal.SIGSTOP)
        if blow == "stopped":
            monkeypatch.setattr(worker, "BEAT_SECONDS", 0.01)
        else:
            for child in psutil.Process(pid).children():
                if child.cmdline()[-1].endswith("warden.py"):
                    child.kill()
            os.kill(pid, signal.SIGKILL)

    spec = waiting_game(tmp_path)
    async with open_executor(1, [spec.first], TERMS, isolated=True) as executor:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(strike)
            with pytest.raises(
                Aborted, match="did not respond" if blow == "stopped" else "SIGKILL"
            ):
                await executor.play(spec, None)
        monkeypatch.undo()
        await until(lambda: not survivors(tmp_path / "pids-1"))
        assert ("does not respond" in capsys.readouterr().err) == (blow == "stopped")
        (tmp_path / "go").touch()
        assert (await executor.play(spec, None)).record.reason == "limit"


async def test_a_worker_with_a_long_game_is_not_taken_for_silent(tmp_path, monkeypatch):
    beats = []
    monkeypatch.setattr(workers._Worker, "_hear", spy(workers._Worker._hear, beats))
    async with open_executor(1, [], TERMS, isolated=True) as executor, trio.open_nursery() as games:
        games.start_soon(executor.play, waiting_game(tmp_path), None)
        await until(lambda: beats.count((None, None)) >= 2)
        assert executor._workers._team[0]._missed <= 1
        (tmp_path / "go").touch()


def spy(method, calls):
    def spying(self, *arguments):
        calls.append(arguments)
        method(self, *arguments)

    return spying


async def test_a_game_in_progress_outlasts_a_change_of_jobs(tmp_path):
    records = []

    async def play(id):
        records.append((await executor.play(waiting_game(tmp_path, id), None)).record)

    async with open_executor(2, [], TERMS) as executor:
        async with trio.open_nursery() as games:
            games.start_soon(play, 1)
            old_worker = parent(await bot_in(tmp_path, 1))
            executor.resize(1, [], TERMS)
            games.start_soon(play, 2)
            assert old_worker != parent(await bot_in(tmp_path, 2)) == os.getpid()
            (tmp_path / "go").touch()
        await until(lambda: not is_alive(old_worker))
    assert [record.reason for record in records] == ["limit"] * 2


@TWO_CORES
async def test_pinned_games_have_cores_of_their_own(tmp_path):
    terms = Terms(SHORT, pin=True)
    async with open_executor(2, [], terms) as executor, trio.open_nursery() as games:
        for id in (1, 2):
            games.start_soon(executor.play, waiting_game(tmp_path, id, terms), None)
        one, two = [os.sched_getaffinity(await bot_in(tmp_path, id)) for id in (1, 2)]
        (tmp_path / "go").touch()
        with pytest.raises(UserError, match="pin needs a core for each game"):
            executor.resize(len(usable_cores()) + 1, [], terms)
    assert one.isdisjoint(two)
    assert executor.jobs == 2


@TWO_CORES
async def test_a_stay_on_the_home_core_ends_when_the_task_yields():
    home = HomeCore(usable_cores()[-1])
    for _ in range(2):
        home.stay()
        home.stay()
        assert os.sched_getaffinity(0) == {usable_cores()[-1]}
        await trio.lowlevel.checkpoint()
        assert os.sched_getaffinity(0) == set(usable_cores())


@TWO_CORES
async def test_bots_keep_every_core_when_their_worker_has_a_home(tmp_path):
    async with open_executor(len(usable_cores()), [], TERMS) as executor:
        await executor.play(GameSpec(TERMS, puppet("cat"), puppet("bob")), None)
        async with trio.open_nursery() as games:
            games.start_soon(executor.play, waiting_game(tmp_path), None)
            cores = os.sched_getaffinity(await bot_in(tmp_path))
            (tmp_path / "go").touch()
        assert [worker.core for worker in executor._workers._team] == [min(usable_cores())]
    assert cores == set(usable_cores())


@needs_bubblewrap
async def test_the_sandbox_holds_in_a_worker(tmp_path):
    ann = trier(tmp_path, "open('note', 'w')", sandbox=Sandbox(), ponder=False)
    async with open_executor(1, [ann], TERMS, isolated=True) as executor:
        record = (await executor.play(GameSpec(TERMS, ann, puppet("bob")), None)).record
    assert (record.reason, record.versions["ann"]) == ("limit", "OSError")

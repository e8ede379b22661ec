"""A real Dask scheduler and two worker processes, all on loopback."""

import os
import signal

import pytest
import trio
from distributed import Client, LocalCluster

from tests.arbiter.stage import SHORT, processes_in, puppet, until
from tests.executors.waiting import TERMS, bot_in, parent, waiting_game
from tests.league.leagues import picker, play, stored, write_league
from tests.processes.trying import needs_bubblewrap, trier
from tests.support import is_alive, json_lines, running, touchline, wait_for
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, Absent, RefereeError, UserError
from touchline.league.executors import cluster as module
from touchline.league.executors.cluster import Cluster, open_cluster
from touchline.processes.program import Sandbox

ON_LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def shared_cluster():
    environment = os.environ.copy()
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **ON_LOOPBACK) as local,
        Client(local) as client,
    ):
        yield client
    os.environ.clear()  # Dask's nanny sets its workers' variables in this process.
    os.environ.update(environment)


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.wait_for_workers(2)
    return shared_cluster


async def versions_on(cluster, bot, terms=TERMS):
    async with open_cluster(cluster.scheduler.address) as machines:
        return (await machines.play(GameSpec(terms, bot, puppet("bob")), None)).record.versions


async def test_a_bot_gets_the_referees_threads_and_hash_seed(tmp_path, cluster, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    names = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONHASHSEED", "MALLOC_TRIM_THRESHOLD_"
    for name in names[1:]:
        monkeypatch.delenv(name, raising=False)
    bot = trier(tmp_path, f"seen = [os.environ.get(name) for name in {names}]")
    assert (await versions_on(cluster, bot))["ann"] == "['7', None, None, None]"


@needs_bubblewrap
async def test_the_sandbox_holds_on_a_cluster(tmp_path, cluster):
    bot = trier(tmp_path, "open('note', 'w')", sandbox=Sandbox(), ponder=False)
    assert (await versions_on(cluster, bot, Terms(SHORT, pin=True)))["ann"] == "OSError"


async def test_a_worker_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(module, "__version__", "99")
    with pytest.raises(RefereeError, match=r"has Touchline \S+, and this is 99"):
        await versions_on(cluster, puppet("ann"))


async def test_a_stopped_workers_game_is_played_elsewhere(tmp_path, cluster, monkeypatch, capsys):
    async def stop_its_worker():
        stopped.append(await bot_in(tmp_path))
        stopped.append(parent(stopped[0]))
        os.kill(stopped[1], signal.SIGSTOP)
        # Only the worker with the game is hurried, so a busy machine cannot silence the other.
        (busy,) = [worker for worker in machines._workers.values() if worker.calls]
        await until(lambda: busy.silent_looks)
        busy.silent_looks = module.SILENT_LOOKS - 1

    stopped, spec = [], waiting_game(tmp_path)
    async with open_cluster(cluster.scheduler.address) as machines:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(stop_its_worker)
                with pytest.raises(Aborted, match="lost its worker"):
                    await machines.play(spec, None)
            assert "does not respond" in capsys.readouterr().err
            again = GameSpec(TERMS, puppet("ann"), puppet("bob"))
            assert (await machines.play(again, None)).record.reason == "limit"
        finally:
            os.kill(stopped[1], signal.SIGCONT)
        await until(lambda: not is_alive(stopped[0]))  # The worker that is back drops the game.


async def test_a_cluster_that_has_lost_its_workers_says_so_and_can_be_left(monkeypatch, capsys):
    monkeypatch.setattr(module, "LOOK_EVERY", 0.05)
    monkeypatch.setattr(module, "SILENT_LOOKS", 10_000)
    spec = GameSpec(TERMS, puppet("ann"), puppet("bob"))
    with LocalCluster(n_workers=1, processes=False, **ON_LOOPBACK) as local:
        async with open_cluster(local.scheduler_address) as machines:
            local.scale(0)
            await until(lambda: "has no worker" in capsys.readouterr().err)
            monkeypatch.setattr(module, "WORKERLESS_SECONDS", 0)
            with pytest.raises(RefereeError, match="has no worker"):
                await machines.play(spec, None)
            machines.wind_down()
            with pytest.raises(Absent):
                await machines.play(spec, None)


async def test_a_cluster_that_loses_a_worker_plays_the_same_games_once(tmp_path, cluster):
    address, gate = cluster.scheduler.address, tmp_path / "gate"
    bots = dict.fromkeys("abc", picker(f"gate={gate}", "sleep=0.01"))
    path = write_league(tmp_path, bots, rounds=6)
    with running("league", "run", path, "--cluster", address, "--json") as run:
        wait_for(lambda: run.stdout, "a first game")
        gate.touch()
        busy = wait_for(lambda: [w for w, tasks in cluster.processing().items() if tasks])
        os.kill(cluster.run(os.getpid)[busy[0]], signal.SIGKILL)
        gate.unlink()
        assert run.wait() == 0, run.stderr
        assert sorted(record["id"] for record in json_lines(run.stdout)) == list(range(1, 37))
    await play(local := write_league(tmp_path, name="local", rounds=6))
    assert stored(path) == stored(local)

    # A referee that is killed cannot tell the workers, whose bots would wait at the gate for ever.
    gate.touch()
    folder = tmp_path / "killed"
    folder.mkdir()
    path = write_league(folder, bots, move_time=1000)
    with running("league", "run", path, "--cluster", address) as run:
        wait_for(gate.read_text, "a bot at the gate")
        run.process.kill()
        wait_for(lambda: not processes_in(folder), "the bots to be gone")

    # A bot that starts on one worker, and finds its script missing on the other.
    worker, *_ = cluster.scheduler_info()["workers"]
    cluster.run(lambda: os.environ.update(BOT_HOME=str(tmp_path)), workers=[worker])
    (tmp_path / "bot.sh").write_text(f"exec {picker()}")
    cluster.wait_for_workers(2)
    bots = {"a": picker(), "b": ["sh", "-c", 'exec sh "$BOT_HOME/bot.sh"']}
    path = write_league(tmp_path, bots, name="missing", rounds=4)
    assert "on worker" in touchline("league", "run", path, "--cluster", address, status=2).stderr
    assert stored(path) == {}


@pytest.mark.parametrize("address", ["foo://127.0.0.1:1", "127.0.0.1", "tls://127.0.0.1:1"])
def test_an_address_that_dask_cannot_use_is_the_users_mistake(address):
    with pytest.raises(UserError, match="cannot reach a Dask scheduler"):
        Cluster(address)

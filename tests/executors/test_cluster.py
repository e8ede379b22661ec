"""A real Dask scheduler and two worker processes, all on loopback."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

from tests.arbiter.stage import processes_in
from tests.league.leagues import picker, play, stored, write_league
from tests.support import json_lines, running, touchline, wait_for
from touchline.errors import UserError
from touchline.league.executors.cluster import Cluster


@pytest.fixture
def cluster():
    safe = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **safe) as local,
        Client(local) as client,
    ):
        yield client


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

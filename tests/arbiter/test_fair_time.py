"""A bot is charged what it took, whatever the referee and the machine are doing.

No test needs anything to be quick. Each compares a charge with a bound that load cannot break.
"""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.arbiter.stage import command, per_move, play, play_pairings, puppet, until, verdict
from tests.support import running, wait_for
from touchline.errors import BotFault
from touchline.nurseries import background
from touchline.players import starvation
from touchline.players.pool import open_link
from touchline.players.timekeeper import timekeeper
from touchline.processes.scheduling import Snapshot, Times

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs epoll and /proc")

ONE_MOVE = "edaraz size=3 limit=1"


def has_a_pulse(stopwatch):
    stopwatch.rouse()
    return stopwatch.missed() == stopwatch.missed()


async def ask_while_busy(tmp_path, *tricks, allowance=30, quick_first=0):
    """Block the event loop throughout a `genmove`. Returns the seconds charged, and frozen."""
    done = tmp_path / "done"

    async def block():
        wait_for(done.exists)
        time.sleep(1)  # noqa: ASYNC251 - the point of the test

    async with background() as nursery:
        link = await open_link(puppet("ann", *tricks, f"after-genmove touch {done}"), 30, nursery)
        for _ in range(1 + quick_first):
            await link.exchange([("name",)], 30)
        await until(lambda: has_a_pulse(timekeeper().stopwatch))
        frozen = timekeeper().frozen
        nursery.start_soon(block)
        try:
            await link.exchange([("play", "white", "a1"), ("genmove", "black")], allowance)
        finally:
            link.close()
    return link.arrived - link.sent, timekeeper().frozen - frozen


@pytest.mark.parametrize("quick_first", [0, 500])
async def test_a_busy_referee_charges_neither_less_nor_more(tmp_path, quick_first):
    began = time.monotonic()
    charged, frozen = await ask_while_busy(tmp_path, "genmove sleep 0.3", quick_first=quick_first)
    assert charged + frozen > 0.29
    assert charged < time.monotonic() - began - 0.9


async def test_a_busy_referee_does_not_save_a_late_bot(tmp_path):
    with pytest.raises(BotFault, match="gave no reply"):
        await ask_while_busy(tmp_path, "genmove sleep 1", allowance=0.01)


async def test_a_log_line_after_the_move_is_not_taken_for_its_arrival(tmp_path):
    tricks = "after-genmove sleep 1", r"after-genmove print pondering\n"
    charged, _ = await ask_while_busy(tmp_path, *tricks)
    assert charged < 1


def test_a_freeze_is_forgiven_and_reported(tmp_path):
    asked, go = tmp_path / "asked", tmp_path / "go"
    ann = command("ann", f"genmove touch {asked}", f"genmove wait {go}")
    flags = "--size", 3, "--rule", "limit=1", "--games", 1, "--move-time", 1.5
    with running("match", ann, command("bob"), *flags) as referee:
        wait_for(asked.exists)
        referee.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        go.touch()
        referee.process.send_signal(signal.SIGCONT)
        assert referee.wait() == 0
        assert "Forfeits: none" in referee.stdout
        assert "frozen" in referee.stdout


async def test_a_stopwatch_that_is_killed_is_replaced():
    stopwatch = timekeeper().stopwatch
    old = stopwatch._process
    old.kill()
    old.wait()
    await play(puppet("ann", "genmove sleep 0.6"), game=ONE_MOVE)
    assert stopwatch._process is not old
    await until(lambda: has_a_pulse(stopwatch))


# Starvation. The bot shares one core with a hog, so it gets half of it at the most.

CORE = min(os.sched_getaffinity(0)) if sys.platform == "linux" else 0


@pytest.fixture
def hog(monkeypatch):
    """It also lifts the bound on what is given back, which a loaded machine could reach."""
    monkeypatch.setattr(starvation, "_LEAST_BOUND", 60)
    argv = puppet("hog", f"start core {CORE}", r"start print ready\n", "start burn 30").argv
    with subprocess.Popen(argv, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.stdout.readline()
            yield
        finally:
            process.kill()


async def one_move(*tricks, seconds, **traits):
    ann = puppet("ann", f"start core {CORE}", *tricks, time=per_move(seconds), **traits)
    (played,) = await play_pairings((ann, puppet("bob")), game=ONE_MOVE, margin=0)
    return played.record, played.notes.bots["ann"], played.notes.frozen_seconds


@pytest.mark.parametrize("ponder", [True, False])
async def test_a_bot_gets_back_the_time_that_it_waited_for_a_core(hog, ponder):
    record, notes, frozen = await one_move("genmove burn 0.12", seconds=0.16, ponder=ponder)
    assert record.reason == "limit"
    assert notes.starved_seconds + frozen > 0.04
    assert notes.refunded_seconds + frozen > 0


async def test_set_up_is_not_failed_for_waiting_for_a_core(hog):
    ann = puppet("ann", f"start core {CORE}", "boardsize burn 0.3")
    assert (await play(ann, game=ONE_MOVE, startup=0.45)).reason == "limit"


@pytest.mark.parametrize("trick", ["genmove burn 30", "genmove sleep 30"])
async def test_a_starved_bot_that_is_too_slow_anyway_still_loses(hog, trick):
    record, *_ = await one_move(trick, seconds=0.05)
    assert verdict(record) == ("W+T", "time", "bob")


async def test_what_is_given_back_is_bounded(hog, monkeypatch):
    monkeypatch.setattr(starvation, "_LEAST_BOUND", 0)
    monkeypatch.setattr(starvation, "_BOUND_FACTOR", 0.01)
    record, *_ = await one_move("genmove burn 0.28", seconds=0.3)
    assert verdict(record) == ("W+T", "time", "bob")


async def test_a_bot_earns_no_time_by_waiting_for_its_own_children():
    record, *_ = await one_move(*["start spinner"] * 3, "genmove burn 0.15", seconds=0.2)
    assert verdict(record) == ("W+T", "time", "bob")


def test_a_thread_that_waits_for_its_own_family_is_not_starved():
    def snapshot(*threads):
        made = Snapshot(())
        made._threads = {(1, id): Times(*times) for id, times in enumerate(threads)}
        return made

    assert snapshot((1, 1), (1, 1)).since(snapshot()) == (2, 0)
    assert snapshot((1, 3), (1, 3)).since(snapshot()) == (2, 2)

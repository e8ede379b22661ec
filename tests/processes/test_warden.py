"""The warden leaves nothing behind, however the referee ends."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.arbiter.stage import command, lines, processes_in, puppet
from tests.support import PATIENCE, running, wait_for

KILLED_WHILE_STARTING_A_BOT = """
import os, sys, time, trio
from touchline.players.entrant import Entrant
from touchline.processes.process import Process

async def open_process_and_die(*args, start=trio.lowlevel.open_process, **options):
    await start(*args, **options)
    while not os.path.exists("ready"):
        time.sleep(0.005)
    os.kill(os.getpid(), 9)

trio.lowlevel.open_process = open_process_and_die
trio.run(Process.start, Entrant("ann", argv=tuple(sys.argv[1:])).program(), None)
"""


def run_python(folder, *args):
    return subprocess.run([sys.executable, "-c", *args], cwd=folder, timeout=PATIENCE).returncode


def test_a_bot_is_guarded_before_its_process_id_is_known(tmp_path):
    ann = puppet("ann", "pids=pids", "start child", "start touch ready", "start hang")
    assert run_python(tmp_path, KILLED_WHILE_STARTING_A_BOT, *ann.argv) == -signal.SIGKILL
    assert len(lines(tmp_path / "pids")) == 2
    wait_for(lambda: not processes_in(tmp_path), "the last process to go")


def test_so_is_the_child_of_one_that_has_exited_by_then(tmp_path):
    script = "exec <&-; sleep 300 & echo $! > pids; touch ready"
    assert run_python(tmp_path, KILLED_WHILE_STARTING_A_BOT, "sh", "-c", script) == -signal.SIGKILL
    assert lines(tmp_path / "pids")
    wait_for(lambda: not processes_in(tmp_path), "the last process to go")


def test_the_warden_is_gone_by_the_time_the_referee_is(tmp_path):
    script = "import os, touchline.processes.warden as w\nwith w.expecting(*os.pipe()): pass"
    assert run_python(tmp_path, script) == 0
    assert not processes_in(tmp_path)


def wardens_in(folder):
    return {pid for pid, argv in processes_in(folder).items() if "warden.py" in argv}


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_warden_that_is_killed_or_stopped_still_leaves_no_bot(tmp_path, blow):
    ann = command("ann", "start child", "genmove touch thinking", "genmove hang")
    with running("match", ann, command("bob"), cwd=tmp_path) as referee:
        wait_for((tmp_path / "thinking").exists)
        for _ in range(2):
            (warden,) = wardens_in(tmp_path)
            os.kill(warden, blow)
            if blow == signal.SIGKILL:
                wait_for(lambda old=warden: wardens_in(tmp_path) - {old}, "a new warden")
            else:
                wait_for(lambda pid=warden: is_asleep(pid), "it to be woken")
        referee.process.kill()
        wait_for(lambda: not processes_in(tmp_path), "the last process to go")


def is_asleep(pid):
    return psutil.Process(pid).status() == psutil.STATUS_SLEEPING

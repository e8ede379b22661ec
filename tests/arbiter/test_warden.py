"""The warden leaves nothing behind, however the referee ends."""

import signal
import subprocess
import sys

from tests.arbiter.stage import lines, processes_in, puppet
from tests.support import PATIENCE, wait_for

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


def test_the_warden_is_gone_by_the_time_the_referee_is(tmp_path):
    script = "import os, touchline.processes.warden as w\nwith w.expecting(os.pipe()[0]): pass"
    assert run_python(tmp_path, script) == 0
    assert not processes_in(tmp_path)

"""Each guard of the sandbox stops a real bot, which succeeds without the sandbox."""

import os
import signal
import socket
import subprocess
import sys
import uuid

import pytest
from msgspec.structs import replace

from tests.arbiter.stage import check, play, until
from tests.processes.trying import needs_bubblewrap, outcome, python, state, trier
from tests.support import is_alive, running, wait_for
from touchline.league.config.submissions_privacy import conceal
from touchline.players.entrant import Entrant
from touchline.processes.failures import CannotStart, NoSandbox
from touchline.processes.program import Sandbox
from touchline.processes.sandbox import child, mounts
from touchline.processes.usage import family

pytestmark = needs_bubblewrap

BOXED = Sandbox()


@pytest.fixture
def both(tmp_path):
    """The outcome of some code without a sandbox, and then in one."""

    async def both(code, sandbox=BOXED, **traits):
        bot = trier(tmp_path / "own", code, **traits)
        return await outcome(bot), await outcome(replace(bot, sandbox=sandbox))

    return both


async def test_it_reads_only_its_own_folder_and_what_it_is_given(tmp_path, both):
    (tmp_path / "own").mkdir(mode=0o700)
    for name in ("own/book", "secret", "given"):
        (tmp_path / name).write_text(name)
        (tmp_path / name).chmod(0o600)
    given = Sandbox(paths=(str(tmp_path / "given"),))
    code = "seen = [open(p).read() for p in ('book', '../given', '../secret') if os.access(p, 4)]"
    assert await both(code, given) == ("['own/book', 'given', 'secret']", "['own/book', 'given']")


@pytest.mark.parametrize("path", ["note", "../note", "ann.py"])
async def test_it_cannot_write_outside_its_home(both, path):
    assert await both(f"open({path!r}, 'a')") == ("done", "OSError")


async def test_its_home_is_the_only_place_to_write(tmp_path):
    code = """
points = [line.split()[4:6] for line in open('/proc/self/mountinfo')]
seen = [path for path, flags in points if flags.startswith('rw') and os.path.isdir(path)]
"""
    assert await outcome(trier(tmp_path, code, sandbox=BOXED)) == "['/tmp']"


async def test_its_home_is_private_and_capped(tmp_path, both, monkeypatch):
    name = uuid.uuid4().hex
    code = f"open(os.path.expanduser('~/{name}'), 'w'); seen = os.environ['HOME']"
    assert await outcome(trier(tmp_path, code, sandbox=BOXED)) == "/tmp"
    assert not os.access(f"/tmp/{name}", os.F_OK)

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(mounts, "TMP_MB", 1)
    fill = "with open(os.path.expanduser('~/big'), 'wb') as file: file.write(bytes(2 << 20))"
    assert await both(fill) == ("done", "OSError")


@pytest.mark.parametrize("kind", ["AF_INET", "AF_UNIX"])
async def test_it_has_no_network(both, kind):
    with socket.socket(getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if kind == "AF_INET" else f"\0{uuid.uuid4().hex}")
        server.listen()
        code = f"import socket; socket.socket(socket.{kind}).connect({server.getsockname()!r})"
        assert await both(code) == ("done", "ConnectionRefusedError")


async def test_it_gets_its_own_variables_and_none_of_the_hosts(both, monkeypatch):
    monkeypatch.setenv("HOSTS", "secret")
    code = "seen = os.environ.get('HOSTS'), os.environ.get('OWN')"
    assert await both(code, env=(("OWN", "1"),)) == ("('secret', '1')", "(None, '1')")


async def test_it_sees_no_other_process(both):
    with running(300, program="sleep") as other:
        pid = other.process.pid
        code = f"seen = os.path.exists('/proc/{pid}'); os.kill({pid}, 0)"
        assert await both(code) == ("True", "ProcessLookupError")


async def test_it_inherits_only_its_streams_and_cannot_reach_into_init(tmp_path):
    code = "seen = sorted(os.listdir('/proc/self/fd'))"  # The listing itself takes one.
    assert await outcome(trier(tmp_path, code, sandbox=BOXED)) == "['0', '1', '2', '3']"
    code = "os.readlink('/proc/1/fd/0')"
    assert await outcome(trier(tmp_path, code, sandbox=BOXED)) == "PermissionError"


async def test_it_cannot_see_the_leagues_files_or_rivals_in_its_own_folder(tmp_path):
    for folder in ("logs", "bots/cat", "data"):
        (tmp_path / folder).mkdir(parents=True)
    files = "l.db", "l.db.lock", "l.tokens", "logs/1.log", "bots/cat/run", "bots/cat/net", "data/x"
    for name in files:
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to("l.db")
    code = """
found = (os.path.join(top, name)[2:] for top, _, names in os.walk('.') for name in names)
seen = ' '.join(sorted(filter(os.path.exists, found)))
"""
    ann = trier(tmp_path, code)
    cat = Entrant("cat", argv=(str(tmp_path / "bots/cat/run"),), cwd=str(tmp_path))
    bots = [replace(ann, sandbox=BOXED), trier(tmp_path, "", "bob"), cat]
    boxed, *_ = conceal(bots, tmp_path / "l.db", [tmp_path / "l.tokens", tmp_path / "logs"])
    assert conceal([boxed]) == [boxed]  # As in a match between bots of a league's roster.
    assert set((await outcome(ann)).split()) == {*files, "ann.py", "bob.py", "link"}
    assert await outcome(boxed) == "ann.py data/x"


async def test_a_hidden_file_that_is_made_or_replaced_later_stays_hidden(tmp_path):
    (tmp_path / "tokens").touch()
    hidden = tuple(str(tmp_path / name) for name in ("tokens", "journal"))
    code = "print(); input(); print(os.listdir())"
    async with python(code, cwd=str(tmp_path), sandbox=Sandbox(hidden=hidden)) as process:
        for name in hidden:
            (tmp_path / "draft").touch()
            (tmp_path / "draft").replace(name)
        process.channel.write(b"\n")
        assert (await process.channel.receive()).strip() == b"[]"


async def test_its_processes_are_capped_whoever_runs_the_referee(both):
    code = """
seen = 1
try:
    while seen < 12:
        if os.fork() == 0:
            time.sleep(300)
        seen += 1
except BlockingIOError:
    pass
"""
    assert await both(code, Sandbox(max_processes=5)) == ("12", "5")


async def test_its_memory_is_capped_in_a_child_that_has_left_the_family(tmp_path):
    code = """
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        hoard = b'x' * (80 << 20)
        time.sleep(300)
    os._exit(0)
think = 300
"""
    record = await play(trier(tmp_path, code, sandbox=BOXED, memory_mb=50))
    assert record.reason == "crash"
    assert "past its cap of 50 MB" in record.detail


async def test_its_memory_is_capped_unasked(tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.processes.process.SANDBOX_MEMORY_MB", 30)
    bot = trier(tmp_path, "hoard = b'x' * (50 << 20)")
    assert await outcome(bot) == "done"
    assert "past its cap of 30 MB" in (await play(replace(bot, sandbox=BOXED))).detail


async def test_it_cannot_keep_memory_where_the_cap_would_miss_it(both):
    assert await both("os.memfd_create('hoard')") == ("done", "OSError")


ESCAPING_CHILD = """
if os.fork() == 0:
    os.setsid()
    print()
    {}
time.sleep(300)
"""


@pytest.mark.parametrize("sandbox", [None, BOXED])
async def test_no_child_outlives_it(sandbox):
    async with python(ESCAPING_CHILD.format("time.sleep(300)"), sandbox=sandbox) as process:
        _, escapee = process.family()
    if survived := is_alive(escapee):
        os.kill(escapee, signal.SIGKILL)
    assert survived == (sandbox is None)


@pytest.mark.parametrize("sandbox", [None, BOXED])
async def test_no_child_escapes_a_pause(sandbox):
    async with python(ESCAPING_CHILD.format("time.sleep(300)"), sandbox=sandbox) as process:
        bot, escapee = process.family()
        process.pause()
        await until(lambda: state(bot) == "T" and state(escapee) == ("T" if sandbox else "S"))
        process.resume()
        await until(lambda: state(bot) == state(escapee) == "S")
        os.kill(escapee, signal.SIGKILL)


async def test_it_cannot_send_the_signal_that_ends_a_pause(both):
    assert await both(f"os.kill(os.getpid(), {signal.SIGCONT:d})") == ("done", "PermissionError")


async def test_one_that_has_a_timer_end_its_pause_is_killed():
    code = f"""
import ctypes
libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
for fifths in range(1, 300):  # A timer that repeats would be halted if a pause took its signal.
    libc.timer_create(1, (ctypes.c_int * 16)(0, 0, {signal.SIGCONT:d}), ctypes.byref(timer))
    once = (ctypes.c_long * 4)(0, 0, fifths // 5, fifths % 5 * 2 * 10**8)
    libc.timer_settime(timer, 0, once, None)
print()
while True: pass
"""
    async with python(code, sandbox=BOXED) as process:
        process.pause()
        await until(process.ended.is_set)
        assert "while it was paused" in process.fate


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
@pytest.mark.parametrize("sandbox", [None, BOXED])
async def test_it_cannot_leave_its_cores(sandbox):
    ours = os.sched_getaffinity(0)
    code = f"print(); input(); os.sched_setaffinity(0, {ours}); print(); input()"
    async with python(code, sandbox=sandbox) as process:
        process.pin([min(ours)])
        process.channel.write(b"\n")
        await process.channel.receive()
        assert os.sched_getaffinity(process.pid) == ({min(ours)} if sandbox else ours)


async def test_the_cpu_of_an_orphan_that_has_ended_is_counted():
    code = """
if os.fork() == 0:
    if os.fork() == 0:
        while time.process_time() < 0.2: pass
        print()
    os._exit(0)
os.wait()
time.sleep(300)
"""
    async with python(code, sandbox=BOXED) as process:
        await until(lambda: len(process.family()) == 1)
        assert process.take_usage().cpu_seconds >= 0.18


@pytest.mark.parametrize(
    ("code", "fate"),
    [("os._exit(139)", "exited with status 139"), ("os.abort()", "signal 6 (SIGABRT)")],
)
async def test_its_end_is_told_as_it_was(code, fate):
    async with python(f"print(); {code}", sandbox=BOXED) as process:
        await process.ended.wait()
        assert fate in process.fate


async def test_the_kit_and_the_sample_bots_work_in_it():
    record = await play(*(Entrant(name, sample="random", sandbox=BOXED) for name in "ab"))
    assert record.reason == "limit", record.detail


async def test_a_program_outside_it_is_named_with_the_remedy(tmp_path):
    (tool := tmp_path / "tool").write_text("#!/bin/sh\n")
    tool.chmod(0o755)
    with pytest.raises(CannotStart, match=r"outside the sandbox.*sandbox_paths"):
        await check(Entrant("ann", argv=(str(tool),), sandbox=BOXED))


KILLED_REFEREE = """
import os, trio
from touchline.processes.process import Process
from touchline.processes.program import Program, Sandbox

async def main():
    async with trio.open_nursery() as nursery:
        process = await Process.start(Program("ann", ("sleep", "300"), sandbox=Sandbox()), nursery)
        process.pause()
        print(flush=True)
trio.run(main)
"""


def test_a_paused_bot_goes_with_a_referee_that_is_killed_along_with_its_warden():
    with subprocess.Popen(
        [sys.executable, "-c", KILLED_REFEREE], stdout=subprocess.PIPE
    ) as referee:
        referee.stdout.readline()
        members = family(referee.pid)
        os.kill(referee.pid, signal.SIGSTOP)
        for pid in reversed(members):
            with open(f"/proc/{pid}/cmdline") as words:  # noqa: PTH123
                if "warden" in words.read():
                    os.kill(pid, signal.SIGKILL)
        referee.kill()
    assert len(members) == 5
    wait_for(lambda: not any(map(is_alive, members)), "the last process to go")


async def test_without_bubblewrap_it_is_refused_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    bot = trier(tmp_path, "open('ran', 'w')", sandbox=BOXED)
    with pytest.raises(NoSandbox, match="apt install bubblewrap"):
        await play(bot)

    (fake := tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n")
    fake.chmod(0o755)
    with pytest.raises(NoSandbox, match=r"No permissions.*user namespaces"):
        await play(bot)
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(not child._IdMap.is_needed(), reason="only root escapes the limit")
async def test_a_sandbox_in_which_the_cap_would_not_hold_is_refused(monkeypatch):
    monkeypatch.setattr(child._IdMap, "is_needed", lambda: False)
    with pytest.raises(NoSandbox, match="limit on processes"):
        await child.require_sandbox()

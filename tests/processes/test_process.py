"""Starting, measuring and pinning an ordinary program."""

import os
import pickle

import pytest
import trio

from tests.arbiter.stage import check, until
from tests.processes.trying import python
from tests.support import touchline, wait_for
from touchline.players.entrant import Entrant
from touchline.processes.cores import claim_cores, usable_cores
from touchline.processes.failures import CannotStart
from touchline.processes.usage import threads


@pytest.mark.parametrize(
    ("script", "mode", "cause"),
    [
        (b"#!/bin/sh\r\necho\r\n", 0o755, "CRLF"),
        (b"#!/usr/bin/env python3\r\nprint()\r\n", 0o755, "CRLF"),
        (b"#!/no/such/python\n", 0o755, "interpreter /no/such/python"),
        (b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "valid #! line"),
        (b"#!/bin/sh\n", 0o644, "chmod"),
        (None, 0, "No such file"),
    ],
)
async def test_a_program_that_cannot_start_gets_the_real_cause(tmp_path, script, mode, cause):
    if script:
        (tmp_path / "bot").write_bytes(script)
        (tmp_path / "bot").chmod(mode)
    with pytest.raises(CannotStart, match=cause) as caught:
        await check(Entrant("ann", argv=("./bot",), cwd=str(tmp_path)))
    from_a_worker = pickle.loads(pickle.dumps(CannotStart(*caught.value.args)))
    assert (from_a_worker.name, str(from_a_worker)) == ("ann", str(caught.value))
    if mode == 0o755:
        with pytest.raises(CannotStart, match=cause):
            await check(Entrant("ann", argv=("bot",), env=(("PATH", str(tmp_path)),)))


async def test_a_folder_that_is_no_bot_is_told_what_it_lacks(tmp_path):
    (tmp_path / "mine").mkdir()
    for word in ("mine", "./mine"):
        with pytest.raises(CannotStart, match=r"no bot\.toml"):
            await check(Entrant.parse(word, tmp_path))


def test_a_command_that_the_locale_cannot_spell_is_refused(tmp_path):
    league = tmp_path / "league.toml"
    league.write_text('bots.ann.command = "cat Zoë"\nbots.bob.command = "random"', encoding="utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "set a locale" in touchline("league", "run", league, status=2, env=env).stderr


async def test_cpu_time_is_kept_when_a_child_is_gone_without_being_waited_for():
    code = """
import signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(2):
    if os.fork() == 0:
        while time.process_time() < 0.15: pass
        os.write(1, b"!")
        time.sleep(300)
    input()
"""
    async with python(code) as process:
        process.measure()
        os.kill(process.family()[1], 9)
        await until(lambda: len(process.family()) == 1)
        process.measure()
        process.channel.write(b"\n")
        await process.channel.receive()
        assert process.take_usage().cpu_seconds >= 0.25


async def test_pinning_takes_in_every_thread_and_child_and_can_be_undone():
    code = """
import threading
if os.fork():
    threading.Thread(target=time.sleep, args=[300]).start()
    print()
time.sleep(300)
"""
    async with python(code) as process:
        everyone = [thread for member in process.family() for thread in threads(member)]
        assert len(everyone) == 3
        for cores, expected in ((usable_cores()[-1:],) * 2, ((), usable_cores())):
            process.pin(cores)
            assert all(os.sched_getaffinity(thread) == set(expected) for thread in everyone)


async def test_shares_of_the_cores_never_overlap(monkeypatch, autojump_clock):
    monkeypatch.setattr("touchline.processes.cores.usable_cores", lambda: (0, 1, 2, 3, 4))
    group = str(os.getpid())
    async with claim_cores(group, 2) as one, claim_cores(group, 2) as two:
        assert (one, two) == ((0, 1), (2, 3))
        async with claim_cores(group, 5) as smaller, claim_cores(f"{group}-other", 1) as others:
            assert (smaller, others) == ((4,), (0, 1, 2, 3, 4))
        with pytest.raises(trio.TooSlowError), trio.fail_after(10):
            async with claim_cores(group, 2):
                pass
    async with claim_cores(group, 1) as again:
        assert len(again) == 5


async def test_a_flood_on_stderr_does_not_wait_for_a_busy_event_loop(tmp_path):
    code = f"""
print()
input()
for _ in range(3000): os.write(2, b"x" * 999 + b"\\n")
os.write(2, b"the end")
open("{tmp_path}/done", "w")
input()
"""
    async with python(code) as process:
        process.channel.write(b"\n")
        wait_for((tmp_path / "done").exists, "the flood")  # Which holds up the loop.
        assert process.stderr(take=True).last_lines(1, 100) == ["the end"]
        assert process.stderr().text() == ""

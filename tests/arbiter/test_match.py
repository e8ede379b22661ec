"""`touchline match` from outside: its exit status, its logs, and what signals do to it."""

import os
import re
import resource
import signal
import time
from contextlib import suppress

import pytest

from tests.arbiter.stage import BLIND, command, lines, processes_in, survivors
from tests.support import json_lines, match, running, touchline, wait_for

SHORT = ("--size", 3, "--rule", "limit=4")


def test_a_seed_reproduces_a_match_in_either_wire_format():
    def games(*args):
        records = match(*args, "--size", 4, "--openings", "random:2")
        return [record["moves"] for record in records]

    text = games("random", "random", "--seed", 7)
    assert text[0] != text[1]
    assert games("msgpack:random", "random", "--seed", 7) == text
    assert games("random", "random", "--seed", 8) != text


def test_forfeits_are_a_normal_end_and_name_the_right_bot():
    cheat = command("bob", "moves=z99")
    done = touchline("match", command("bob"), cheat, *SHORT, "--json")
    assert [
        (record["black"], record["white"], record["result"], record["winner"])
        for record in json_lines(done.stdout)
    ] == [("bob", "bob-2", "B+F", "bob"), ("bob-2", "bob", "W+F", "bob")]
    assert "bob v bob-2: +2 =0 -0" in done.stderr
    assert "Forfeits: bob-2 illegal 2" in done.stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bot_with_no_set_up_may_leave_after_any_game(jobs):
    leaving = ("after-gameover sleep 0.1", "after-gameover exit 0")
    ann = command("ann", f"{BLIND},gameover", *leaving)
    records = match(ann, command("bob", BLIND), *SHORT, "--games", 4, "--jobs", jobs)
    assert [(record["id"], record["reason"]) for record in records] == [
        (id, "limit") for id in (1, 2, 3, 4)
    ]


def test_the_summary_has_what_each_bot_used():
    ann, bob = command("ann", "genmove@1 burn 0.2"), command("bob", "genmove hog 80")
    summary = touchline("match", ann, bob, *SHORT, "--memory-mb", 50).stdout
    rows = re.findall(r"^\d +(\w+) .* ([\d.]+) s +(\d+) MB$", summary, re.MULTILINE)
    used = {name: (float(cpu), int(peak)) for name, cpu, peak in rows}
    assert used["ann"][0] >= 0.18
    assert used["ann"][1] < 50 <= used["bob"][1]
    assert summary.count("past its cap of 50 MB") == 2


@pytest.mark.parametrize(
    ("bots", "cause"),
    [
        ([command("ann"), "./absent"], "cannot start absent"),
        ([command("ann"), "./absent", "--jobs", 2], "cannot start absent"),
        ([command("ann"), command("bob", "start exit 3")], "bob exited with status 3"),
        (
            [
                command("ann", "lists=play,genmove"),
                command("bob", "lists=position,genmove,all_phases"),
                *("--rule", "pie=on"),
            ],
            "ann cannot hear the komi that its opponent chooses",
        ),
    ],
)
def test_a_bad_bot_is_found_before_the_first_game(bots, cause):
    done = touchline("match", *bots, "--json", status=2)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_logs_hold_the_timed_exchange_and_a_bots_text_stays_text(tmp_path):
    nasty = r"\x1b[2J\x1b]0;title\x07\xc2\x9b\xe2\x80\xae\r[bold]x[/nothing]"
    tricks = [f"name say = {nasty}", f"version say = {nasty}", f"genmove log {nasty}"]
    tricks.append(r"start print Ann 1.0\n")
    ann = command("ann", *tricks, rf"genmove print {nasty}\n", f"genmove@2 say = {nasty}")
    done = touchline("match", ann, command("bob"), *SHORT, "--logs", tmp_path)
    logs = {path.name: path.read_bytes().decode() for path in tmp_path.iterdir()}
    assert sorted(logs) == [
        f"game-00000{id}.{kind}"
        for id in (1, 2)
        for kind in ("ann.stderr.log", "bob.stderr.log", "log")
    ]
    for text in (done.stdout, done.stderr, *logs.values()):
        assert text.replace("\n", "").isprintable()
    for text in (done.stdout, logs["game-000001.ann.stderr.log"], logs["game-000002.log"]):
        assert r"\x1b[2J" in text
        assert "[bold]x[/nothing]" in text
    times, notes = zip(
        *(line.split(maxsplit=1) for line in logs["game-000001.log"].splitlines()), strict=True
    )
    assert list(times) == sorted(times, key=float)
    at = notes.index("bob < play black c3")
    assert notes[at + 1 : at + 4] == ("bob < genmove white", "bob > =", "bob > = b2")
    assert notes[0] == "ann ~ Ann 1.0"
    assert any(note.startswith("referee ! W+F protocol ann gave no move") for note in notes)


def limit_descriptors(soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


def test_the_limit_on_descriptors_is_raised_or_named():
    crowd = command("ann", "genmove sleep 0.1"), command("bob"), *SHORT, "--games", 12, "--jobs", 12
    records = match(*crowd, **limit_descriptors(24, 512))
    assert [record["reason"] for record in records] == ["limit"] * 12
    refused = touchline("match", *crowd, status=2, **limit_descriptors(24, 24))
    assert "the limit on open files is 24" in refused.stderr


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process(tmp_path, number, jobs):
    pids, stuck = tmp_path / "pids", tmp_path / "stuck"
    # Each process of `ann` lasts one game, and hangs in its second.
    tricks = "start stubborn", "start child", f"genmove@3 touch {stuck}", "genmove@3 hang"
    bots = command("ann", f"pids={pids}", *tricks), command("bob", f"pids={pids}", "end hang")
    with running("match", *bots, *SHORT, "--games", 9, "--jobs", jobs, cwd=tmp_path) as referee:
        wait_for(lambda: len(lines(stuck)) == jobs and f"game {jobs}:" in referee.stdout)
        wait_for(lambda: "game 1:" in referee.stdout)
        assert len(survivors(pids)) >= 3
        referee.process.send_signal(number)
        if number == signal.SIGKILL:
            assert referee.wait() == -number
        else:
            assert referee.wait() == 128 + number
            assert "ann v bob: " in referee.stdout
            assert "Forfeits: none" in referee.stdout
        assert referee.stderr == ""
        wait_for(lambda: not processes_in(tmp_path), "the last process to go")


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):  # A helper that was on its way out.
            os.kill(pid, number)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_referee_that_is_paused_flags_nobody(tmp_path, jobs):
    """The bots' whole allowance passes in the pause, in which their replies arrive."""
    asked, go = tmp_path / "asked", tmp_path / "go"
    ann = command("ann", f"genmove@1 touch {asked}", f"genmove@1 wait {go}")
    flags = *SHORT, "--time", 2, "--games", jobs, "--jobs", jobs, "--json"
    with running("match", ann, command("bob"), *flags, cwd=tmp_path) as referee:
        wait_for(asked.exists)
        paused = [pid for pid, argv in processes_in(tmp_path).items() if "puppet" not in argv]
        try:
            signal_all(paused, signal.SIGSTOP)
            go.touch()
            time.sleep(2.2)
        finally:
            signal_all(paused, signal.SIGCONT)
        assert referee.wait() == 0
        records = json_lines(referee.stdout)
    assert [record["reason"] for record in records] == ["limit"] * jobs
    assert max(max(record["times_ms"]) for record in records) < 2100

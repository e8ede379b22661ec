"""What the benchmarks stand on: timing a command, games to replay, and the bare relay loop."""

import compileall
import os
import resource
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import trio

from tests.support import ROOT
from touchline.arbiter.spec import derive_seed, for_match
from touchline.games import new_game


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    cpu_seconds: float
    """Its own, and that of every process that it waited for."""


def cost(*command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
    """Run a command to its end."""
    began, cpu_before = time.perf_counter(), _cpu_of_children()
    words = list(map(str, command))
    with subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE) as process:
        peak = 0.0
        while True:
            peak = max(peak, _peak_mb(process.pid))
            try:
                _, errors = process.communicate(timeout=0.1)
                break
            except subprocess.TimeoutExpired:
                continue
    assert process.returncode == 0, errors.decode()
    return Cost(time.perf_counter() - began, peak, _cpu_of_children() - cpu_before)


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@cache
def touchline_of(folder, commit=None):
    """The command that runs this tree's Touchline, or a commit's, on the same libraries."""
    root, packages = ROOT, ("daemon", "protocol", "bots")
    if commit:
        (root := folder / commit).mkdir()
        archive = subprocess.check_output(["git", "archive", commit, *packages], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=root, check=True)
    for package in packages:  # As an installation would have it.
        compileall.compile_dir(root / package, quiet=1)
    path = os.pathsep.join(str(root / package) for package in packages)
    return "env", f"PYTHONPATH={path}", sys.executable, "-m", "touchline"


def _peak_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2]
    return int(status.split()[0]) / 1024 if status else 0.0


def until_reply(*command, request=b""):
    """Seconds from the start of a command to its first reply. Its exit is not counted."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), request)
        reply = os.read(process.stdout.fileno(), 100)
        seconds = time.perf_counter() - began
    assert reply.startswith(b"="), reply
    return seconds


@cache
def random_game(description):
    """A whole game, as `history` has it."""
    game, random = new_game(for_match(description)), Random(1)
    while not game.outcome:
        game.play(random.choice(game.legal_moves()))
    return game.history


def replayer(folder, description):
    """The command of a C bot that replays `random_game`."""
    program, moves = folder / "replayer", folder / description.replace(" ", "-")
    if not program.exists():
        source = Path(__file__).with_name("replayer.c")
        subprocess.run(["cc", "-O2", "-o", program, source], check=True)
    moves.write_text("\n".join(entry.split()[1] for entry in random_game(description)))
    return [str(program), str(moves)]


def own_timings(log, records):
    """For each move of sleeping replayers: its bot, and its milliseconds by each side."""
    lines = map(str.split, log.read_text().splitlines())
    own = {(int(seed), int(move)): float(ms) for seed, move, ms in lines}
    for record in records:
        for move, charged in enumerate(record["times_ms"]):
            is_first = move % 2 == 0
            seed = derive_seed(record["seed"], is_first)
            yield record["first" if is_first else "second"], charged, own[seed, move]


def bare_relay(command, length, games):
    """Seconds a move for the least that a referee on trio does: one write, a deadline, one read."""

    async def relay(bots):
        pipes = [(bot.stdin.fileno(), bot.stdout.fileno()) for bot in bots]
        began = time.perf_counter()
        for _ in range(games):
            for requests, replies in pipes:
                os.write(requests, b"game\n")
                os.read(replies, 100)
            news = b""
            for move in range(length):
                requests, replies = pipes[move % 2]
                os.write(requests, news + b"genmove black\n")
                with trio.fail_after(10):
                    await trio.lowlevel.wait_readable(replies)
                news = b"play black %s\n" % os.read(replies, 1 << 16).split()[-1]
        return (time.perf_counter() - began) / (games * length)

    piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **piped) as black, subprocess.Popen(command, **piped) as white:
        return trio.run(relay, [black, white])

"""What a game costs the referee as a league grows to 1,000 bots. It exits 1 on a missed target.

The bots are shell scripts that resign at once. CPU time is the referee's own, without its workers'.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from tests.support import TOUCHLINE
from touchline.league.config.league_file import read_league_file
from touchline.store.database import Store
from touchline.store.notes import Notes
from touchline.store.record import Record

BOT = r"""while read command rest; do case $command in
list_commands) printf '= play\ngenmove\nclear_board\n\n';;
genmove) printf '= resign\n\n';;
*) printf '=\n\n';;
esac; done"""
GAMES = 400


class Cost(NamedTuple):
    first_seconds: float
    peak_mb: float
    cpu_ms: float
    wall_ms: float


def earlier_games(bots, count):
    dice = Random(1)
    for pair in range(count // 2):
        two = dice.sample(range(bots), 2)
        for id, (black, white) in enumerate((two, two[::-1]), 2 * pair + 1):
            wins = dice.random() < 1 / (1 + 10 ** (2 * (white - black) / bots))
            seats = {"black": f"b{black}", "white": f"b{white}"}
            ending = {"result": "B+R" if wins else "W+R", "reason": "resign"}
            winner = seats["black" if wins else "white"]
            yield Record(id=id, round=1, game="edaraz", winner=winner, **seats, **ending), Notes()


def measure(format, bots, *, stored=0, absent=False):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.sh").write_text(BOT)
        lines = [f'format = "{format}"', "seed = 1", "" if format == "ladder" else "rounds = 50"]
        lines += [f'[bots.b{number}]\ncommand = "sh bot.sh"' for number in range(bots)]
        lines += ["[bots.far]\nremote = true"] * absent
        (file := Path(folder, "league.toml")).write_text("\n".join(lines))
        league = read_league_file(file)
        with Store.open(league.db, league.outline()) as store:
            store.add_all(list(earlier_games(bots, stored)))
        command = [TOUCHLINE, "league", "run", file, "--json", *["--listen", "0"] * absent]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            try:
                return watch(run)
            finally:
                run.kill()


def watch(run):
    def cpu():
        return sum(psutil.Process(run.pid).cpu_times()[:2])

    assert run.stdout.readline(), "the run played no game"
    first, began = cpu(), time.monotonic()
    for _ in range(GAMES):
        assert run.stdout.readline(), "the run ended early"
    each = (cpu() - first) * 1000 / GAMES, (time.monotonic() - began) * 1000 / GAMES
    peak = Path(f"/proc/{run.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(first, int(peak) / 1024, *each)


def rows():
    small = measure("ladder", 30, stored=300)
    yield f"ladder of 30: {small.cpu_ms:.1f} ms of CPU and {small.wall_ms:.1f} ms a game", True
    for bots in (300, 1000):
        large = measure("ladder", bots, stored=10 * bots)
        cpu, wall = large.cpu_ms / small.cpu_ms, large.wall_ms / small.wall_ms
        yield f"ladder of {bots}: {cpu:.2f} and {wall:.2f} times that (3)", max(cpu, wall) <= 3
    whole, short = (measure("round-robin", 300, absent=absent) for absent in (False, True))
    ratio = short.cpu_ms / whole.cpu_ms
    text = f"{short.cpu_ms:.1f} ms a game, {ratio:.2f} times that without (2)"
    yield f"round robin of 300 with an absent bot: {text}", ratio <= 2
    for format in ("swiss", "round-robin"):
        cost = measure(format, 1000)
        text = f"{cost.first_seconds:.1f} s of CPU (5), {cost.peak_mb:.0f} MB (150)"
        yield (
            f"first game of 1,000 bots, {format}: {text}",
            cost.first_seconds < 5 and cost.peak_mb < 150,
        )


def main():
    print(f"{os.cpu_count()} cores; targets are in brackets")
    missed = 0
    for text, is_met in rows():
        print(f"{'ok    ' if is_met else 'MISSED'} {text}", flush=True)
        missed += not is_met
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

"""The soak: 2,000 short games, 32 at a time, with a fifth of the bots misbehaving. Linux only.

It exits 1 unless every verdict is the expected one, no process is left, and the referee's
descriptors and memory stay flat.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

from tests.arbiter.stage import PUPPET, processes_in
from tests.support import running
from touchline.arbiter.spec import derive_seed
from touchline.games import new_game
from touchline.store.record import Record

GAMES, JOBS, MOVE_TIME = 2000, 32, 3
LISTS = "lists=set_random_seed,position,genmove,gameover,quit"
# In each game the rogue draws one of these by its seed, so the verdict can be told from the record.
FAULTS = {
    "genmove hang": "time",
    "genmove chatter": "time",
    "genmove say = z99": "illegal",
    "genmove say = pass": "protocol",
    "genmove say ? no": "protocol",
    "position say ? no": "protocol",
    "genmove flood x": "protocol",
    "genmove exit 3": "crash",
    "genmove signal 9": "crash",
    "genmove close 1": "crash",
}
# The shell leaves a child that ignores SIGTERM and has the bot's stderr open.
WITH_CHILD = ["sh", "-c", 'trap "" TERM; sleep 300 >/dev/null & exec "$@"', "sh"]
BOTS = {
    "text": "random",
    "packed": "msgpack:random",
    "blind": [*PUPPET, LISTS],
    "noisy": [*PUPPET, LISTS, r"* print debug\n", "genmove@1 spew 1"],
    "rogue": [*WITH_CHILD, *PUPPET, LISTS, "lottery=on", *FAULTS],
}
# How far the last quarter of the run may stand above the second, by their medians.
GROWTH = {"descriptors": 1.15, "MB": 1.10}


def league_file():
    rounds = GAMES // (len(BOTS) * (len(BOTS) - 1))
    head = f"rules = {{ size = 3, limit = 20 }}\nrounds = {rounds}\njobs = {JOBS}\nseed = 1\n"
    bots = [f"[bots.{name}]\ncommand = {json.dumps(command)}\n" for name, command in BOTS.items()]
    return "".join([head, f"move_time = {MOVE_TIME}\n", *bots])


def expected(record):
    """The reason and the winner that a game should have."""
    if "rogue" in (record.first, record.second):
        draw = derive_seed(record.seed, record.first == "rogue") % len(FAULTS)
        return [*FAULTS.values()][draw], ({record.first, record.second} - {"rogue"}).pop()
    game = new_game(record.game)
    for entry in record.moves:
        game.play(entry.split()[1])
    if not game.outcome:
        return "a game played to its end", None
    return game.outcome.reason, getattr(record, game.outcome.winner)


def footprint(folder, referee):
    """What the referee and its workers hold together."""
    workers = [pid for pid, argv in processes_in(folder).items() if "league.workers" in argv]
    held = Counter()
    for pid in (referee, *workers):
        with suppress(OSError, IndexError):  # It has just ended.
            status = Path(f"/proc/{pid}/status").read_text()
            held["MB"] += int(status.partition("VmRSS:")[2].split()[0]) / 1024
            held["descriptors"] += len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return held


def run(folder):
    """The league's records, and its footprint with the count of games at each look."""
    (folder / "soak.toml").write_text(league_file())
    samples = []
    with running("league", "run", "soak.toml", "--json", cwd=folder) as referee:
        while referee.process.poll() is None:
            samples.append((referee.stdout.count("\n"), footprint(folder, referee.process.pid)))
            time.sleep(0.25)
        if referee.wait():
            sys.exit(f"the league exited with status {referee.wait()}:\n{referee.stderr}")
        return [Record.from_json(line) for line in referee.stdout.splitlines()], samples


def judge(records, samples, left):
    """Each check: whether it passed, and its figures."""
    yield sorted(r.id for r in records) == [*range(1, GAMES + 1)], f"{len(records)} games stored"
    wrong = [r for r in records if (r.reason, r.winner) != expected(r)]
    reasons = ", ".join(f"{n} {why}" for why, n in Counter(r.reason for r in records).most_common())
    yield not wrong, f"{len(wrong)} unexpected verdicts ({reasons})"
    for record in wrong[:5]:
        yield False, f"expected {expected(record)}: {record.to_json()}"
    flagged = sum(
        r.reason == "time" and "rogue" not in {r.first, r.second} - {r.winner} for r in records
    )
    slowest = max(ms for record in records for ms in record.times_ms)
    yield not flagged, f"{flagged} well-behaved bots flagged (slowest move {slowest:.0f} ms)"
    yield not left, f"{len(left)} processes left {' | '.join(left.values())}"
    for unit, allowed in GROWTH.items():
        early, late = (
            median(held[unit] for games, held in samples if start <= games / GAMES < end)
            for start, end in ((0.25, 0.5), (0.75, 0.98))
        )
        yield late <= early * allowed, f"{early:.0f} {unit} in quarter 2, {late:.0f} in quarter 4"


def main():
    with tempfile.TemporaryDirectory() as name:
        began = time.monotonic()
        records, samples = run(Path(name))
        print(f"{GAMES} games, {JOBS} at a time, in {time.monotonic() - began:.0f} s")
        checks = list(judge(records, samples, processes_in(Path(name))))
    for passed, figures in checks:
        print("ok  " if passed else "FAIL", figures)
    return 0 if all(passed for passed, _ in checks) else 1


if __name__ == "__main__":
    sys.exit(main())

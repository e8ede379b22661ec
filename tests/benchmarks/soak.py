"""The soak: short games in every format, with a fifth of the bots misbehaving. Linux only.

Meanwhile the referees, their workers and their wardens are killed and stopped at random, and
clients make heavy requests. It exits 1 for a wrong verdict, a lost or doubled game, a process that
is left, or a referee that fails or leaks.
"""

import argparse
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests import support
from tests.benchmarks.soak_bots import expected
from tests.benchmarks.soak_trials import GROWTH, STALLED_SECONDS, Calm, Served, Trial

# Its kind, settings, bots, games in a round, and share of all the games.
TRIALS = {
    "round-robin": (Trial, "", 10, 90, 0.2),
    "gauntlet": (Trial, 'format = "gauntlet"', 10, 18, 0.15),
    "swiss": (Trial, 'format = "swiss"', 20, 20, 0.1),
    "ladder": (Trial, 'format = "ladder"', 10, 10, 0.15),
    "knockout": (Trial, 'format = "knockout"', 10, 18, 0.15),
    "sprt": (Trial, 'sprt = "0,0.01"', 2, 2, 0.1),  # Too close to call in so few games.
    "serve": (Served, "", 5, 20, 0.05),
    "calm": (Calm, "", 5, 20, 0.1),
}
ENOUGH_TO_SHOW_A_LEAK = 1000


def run(trial):
    try:
        trial.run()
    except Exception:  # Such as a referee that outlasts its signal. The other trials still count.
        trial.problems.append(traceback.format_exc())
    print(f"{trial.folder.name}: {len(trial.records):,} games", *trial.problems, file=sys.stderr)


def listed(counts):
    return ", ".join(f"{count:,} {what}" for what, count in counts.most_common())


def wrong_verdicts(trial):
    return [
        record for record in trial.records if (record.reason, record.winner) != expected(record)
    ]


def figures(trials):
    """What was measured, its figure, and the most that it may be."""
    yield "Wrong verdicts", sum(len(wrong_verdicts(trial)) for trial in trials), 0
    yield "Lost games", sum(trial.lost() for trial in trials), 0
    yield "Doubled games", sum(trial.doubled() for trial in trials), 0
    yield "Processes left", sum(len(trial.left) for trial in trials), 0
    yield "Referees that failed or hung", sum(len(trial.problems) for trial in trials), 0
    answers = sum((trial.answers for trial in trials), Counter())
    yield "Server errors", sum(count for status, count in answers.items() if status >= 500), 0
    for trial in trials:
        if isinstance(trial, Calm) and len(trial.records) >= ENOUGH_TO_SHOW_A_LEAK:
            for unit, most in GROWTH.items():
                yield f"{unit}, last quarter against second", round(trial.growth(unit), 2), most


def report(trials, seconds):
    """Say whether all is well."""
    games = Counter({trial.folder.name: len(trial.records) for trial in trials})
    reasons = Counter(record.reason for trial in trials for record in trial.records)
    print(f"{games.total():,} games in {seconds:.0f} s: {listed(games)}")
    print(f"Endings: {listed(reasons)}")
    print(f"Blows: {listed(sum((trial.blows.dealt for trial in trials), Counter()))}")
    print(f"Heavy requests answered: {sum(trial.answers[200] for trial in trials):,}")
    print("\n| what | figure | target |\n|---|---|---|")
    rows = list(figures(trials))
    for what, figure, most in rows:
        print(f"| {what} | {figure} | <= {most}{' MISSED' * (figure > most)} |")
    for trial in trials:
        wrong = [f"expected {expected(r)}: {r.to_json()}" for r in wrong_verdicts(trial)[:5]]
        for line in (*wrong, *(f"left: {each}" for each in trial.left[:5])):
            print(f"{trial.folder.name}: {line}")
    return all(figure <= most for _, figure, most in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1, help="of the games and the blows")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS)
    options = parser.parse_args()

    support.PATIENCE = STALLED_SECONDS  # At low priority, even a start can take a minute.
    home = Path(tempfile.mkdtemp(prefix="touchline-soak-")).resolve()
    trials = [
        kind(home / name, *shape, round(share * options.games), options.seed)
        for name, (kind, *shape, share) in TRIALS.items()
        if name in options.only
    ]
    began = time.monotonic()
    with ThreadPoolExecutor(len(trials)) as threads:
        list(threads.map(run, trials))
    if not report(trials, time.monotonic() - began):
        sys.exit(f"The leagues are kept in {home}")
    shutil.rmtree(home)


if __name__ == "__main__":
    main()

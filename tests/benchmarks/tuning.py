"""How near a tuning comes to planted values: in simulation, and with a real bot."""

import json
import shlex
import sys
from statistics import median

from tests.league import planted
from tests.stats.test_spsa import tuned, worst_miss
from tests.support import touchline
from touchline.store.description import Parameter


def report(title, misses):
    close = sum(miss <= 0.1 for miss in misses)
    print(
        f"{title}: the worse value is off by {median(misses):.1%} of its range in the median run "
        f"and {max(misses):.1%} at most; {close} of {len(misses)} runs are within a tenth"
    )


def real(seed):
    bot = shlex.join([sys.executable, "-IS", planted.__file__])
    flags = [word for name in planted.BEST for word in ("--param", name)]
    found = json.loads(touchline("tune", bot, *flags, "--size", 3, "--seed", seed, "--json").stdout)
    ranges = [Parameter(o["name"], o["default"], o["min"], o["max"]) for o in planted.OPTIONS[:2]]
    return worst_miss(found["options"].values(), ranges, planted.BEST.values())


if __name__ == "__main__":
    for loss, games, runs in ((300, 100, 100), (300, 1000, 100), (50, 1000, 100), (50, 10_000, 10)):
        misses = [worst_miss(tuned(seed, games // 2, loss=loss)) for seed in range(runs)]
        report(f"simulated, {loss} Elo each, {games} games", misses)
    report("a real bot, 1000 games", [real(seed) for seed in range(10)])

from random import Random

import pytest

from touchline.stats.elo import expected_score
from touchline.stats.spsa import Spsa
from touchline.store.description import Parameter

RANGES = [Parameter("a", 20, 0, 100), Parameter("b", 0.8, -1, 1)]
BEST = [70, -0.2]


def tuned(seed, pairs=500, ranges=RANGES, best=BEST, loss=300):
    """The answer, for a bot that loses `loss` Elo for each value that is half its range off."""
    dice, spsa = Random(seed), Spsa(ranges, pairs, seed)

    def elo(values):
        offs = ((v - b) / (r.high - r.low) for v, b, r in zip(values, best, ranges, strict=True))
        return -loss * sum((2 * off) ** 2 for off in offs)

    for pair in range(1, pairs + 1):
        plus, minus = spsa.probes(pair)
        chance = expected_score(elo(plus) - elo(minus))
        spsa.add(pair, sum(1 if dice.random() < chance else -1 for _ in range(2)))
    return spsa.best


def worst_miss(values, ranges=RANGES, best=BEST):
    """As a share of the range."""
    return max(abs(v - b) / (r.high - r.low) for v, b, r in zip(values, best, ranges, strict=True))


def test_a_thousand_games_find_two_values_to_a_tenth_of_their_range():
    assert max(worst_miss(tuned(seed)) for seed in range(20)) < 0.1


def test_a_short_run_still_gets_most_of_the_way():
    assert sum(worst_miss(tuned(seed, pairs=50)) for seed in range(20)) / 20 < 0.25


def test_whole_numbers_stay_whole_and_can_be_told_apart():
    ranges = [Parameter("depth", 1, 1, 4, whole=True)]
    assert [tuned(seed, 200, ranges, [3]) for seed in range(5)] == [[3]] * 5


@pytest.mark.parametrize("start", [0, 5])
def test_probes_stay_within_the_range(start):
    spsa = Spsa([Parameter("n", start, 0, 5, whole=True)], 100, seed=1)
    values = [value for pair in range(1, 101) for (value,) in spsa.probes(pair)]
    assert {type(value) for value in values} == {int}
    assert 0 <= min(values) < max(values) <= 5

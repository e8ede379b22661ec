import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.simulations import DECISIVE, DRAWISH, match_coverage
from touchline.stats.elo import Estimate, bound, estimate, expected_score

FIXTURE = Path(__file__).parents[1] / "fixtures" / "statistics.jsonl"
PUBLISHED = [json.loads(line) for line in FIXTURE.read_text().splitlines()]

count = st.sampled_from([0, 0, 1, 10**9, 10**30, 10**99, 10**400]) | st.integers(0, 500)
any_counts = st.tuples(*[count] * 3) | st.tuples(*[count] * 5)


def counts_of(case):
    return case.get("pairs") or case["wdl"][::-1]


@pytest.mark.parametrize("case", [case for case in PUBLISHED if "sprt" not in case])
def test_published_figures(case):
    found = estimate(counts_of(case))._asdict()
    for name, figure in case["expect"].items():
        assert found[name] == pytest.approx(figure, abs=case["within"][name]), case["source"]


@pytest.mark.parametrize("counts", [[0, 0, 0], [0] * 5, [0, 0, 9], [7, 0, 0, 0, 0]])
def test_no_games_or_a_perfect_score_define_nothing(counts):
    assert estimate(counts) == Estimate(None, None, None, None, None)


def test_zero_variance_gives_an_elo_but_no_certainty():
    assert estimate([0, 0, 7, 0, 0]) == Estimate(elo=0)
    assert estimate([0, 0, 0, 7, 0]) == Estimate(elo=pytest.approx(400 * math.log10(3)))


def test_an_interval_that_reaches_a_perfect_score_is_undefined():
    found = estimate([1, 0, 9])
    assert found.elo == pytest.approx(400 * math.log10(9))
    assert found.elo_err95 is None
    assert found.los_pct > 99


@settings(derandomize=True, deadline=None)
@given(any_counts)
def test_every_figure_is_finite_or_undefined(counts):
    assert all(figure is None or math.isfinite(figure) for figure in estimate(counts))


@pytest.mark.parametrize("counts", [[], [1, 2], [1, 2, 3, 4], [1, -1, 3]])
def test_malformed_counts_are_refused(counts):
    with pytest.raises(ValueError, match="three or five counts"):
        estimate(counts)


def test_expected_score():
    assert expected_score(400) == pytest.approx(10 / 11)
    assert expected_score(-400) == pytest.approx(1 / 11)
    assert (expected_score(-1e9), expected_score(1e9)) == (0, 1)


@pytest.mark.parametrize("game", [DECISIVE, DRAWISH], ids=str)
def test_intervals_cover_the_truth(game):
    elo, nelo = match_coverage(game, lead=30, pairs=200, runs=2000)
    assert 0.93 <= elo <= 0.97
    assert 0.93 <= nelo <= 0.97


def test_the_normalized_interval_covers_the_truth_at_a_large_lead():
    _, nelo = match_coverage(DECISIVE, lead=400, pairs=200, runs=2000)
    assert 0.93 <= nelo <= 0.97


@pytest.mark.parametrize("results", [1, 10, 10**6])
def test_the_bound_of_a_sweep_is_the_lead_that_sweeps_one_time_in_twenty(results):
    won, lost = bound([0, 0, 0, 0, results]), bound([results, 0, 0, 0, 0])
    assert expected_score(won.elo) ** results == pytest.approx(0.05)
    assert (won.is_lower, lost) == (True, (-won.elo, False))

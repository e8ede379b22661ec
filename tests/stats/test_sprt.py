import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.simulations import DECISIVE, DRAWISH, sprt_errors
from tests.stats.test_elo import PUBLISHED, any_counts, counts_of
from touchline.stats.sprt import LOWER, MODELS, UPPER, Sprt, Trial

bound = st.floats(-3000, 3000) | st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("case", [case for case in PUBLISHED if "sprt" in case])
def test_published_figures(case):
    llr = Sprt(*case["sprt"], case["model"]).llr(counts_of(case))
    assert llr == pytest.approx(case["expect"]["llr"], abs=case["within"]["llr"]), case["source"]


def test_without_draws_the_logistic_test_is_walds_own():
    p0, p1 = 0.5, 1 / (1 + 10 ** (-20 / 400))
    wald = 560 * math.log(p1 / p0) + 440 * math.log((1 - p1) / (1 - p0))
    assert Sprt(0, 20, "logistic").llr([440, 0, 560]) == pytest.approx(wald, abs=1e-3)


@pytest.mark.parametrize("nelo", [5, 200, 600])
def test_without_draws_the_normalized_test_is_walds_own_when_h1_is_exceeded(nelo):
    t = nelo * math.log(10) / 800
    p1 = (1 + t / math.hypot(1, t)) / 2
    wald = 980 * math.log(2 * p1) + 20 * math.log(2 * (1 - p1))
    assert Sprt(0, nelo).llr([20, 0, 980]) == pytest.approx(wald, abs=0.01)


def test_results_beyond_two_wide_bounds_favour_the_nearer():
    assert Sprt(550, 1050).llr([1, 1, 21, 1863, 1]) > UPPER
    assert Sprt(-760, -570).llr([11, 2038, 0, 0, 0]) < LOWER


@pytest.mark.parametrize("model", MODELS)
def test_swapping_the_bots_negates_the_ratio(model):
    counts = [3, 40, 100, 61, 0]
    assert Sprt(-2, 9, model).llr(counts) == pytest.approx(-Sprt(-9, 2, model).llr(counts[::-1]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(any_counts, st.sets(bound, min_size=2, max_size=2), st.sampled_from(MODELS))
def test_the_ratio_is_finite_or_undefined(counts, bounds, model):
    llr = Sprt(*sorted(bounds), model).llr(counts)
    assert llr is None or math.isfinite(llr)


def test_no_games_give_no_ratio():
    assert Sprt(0, 5).llr([0] * 5) is None


def test_verdicts():
    assert math.isclose(UPPER, math.log(19))
    assert math.isclose(LOWER, -math.log(19))
    ratios = [None, -3, -2.9, 0, 2.9, 3]
    assert [Sprt(0, 5).verdict(llr) for llr in ratios] == [None, "H0", None, None, None, "H1"]


def test_parse():
    assert Sprt.parse(" -1.75, .25 ") == Sprt(-1.75, 0.25, "normalized")
    assert Sprt.parse("0,5", model="logistic") == Sprt(0, 5, "logistic")


@pytest.mark.parametrize(
    ("text", "model", "message"),
    [
        ("5", "normalized", "two numbers"),
        ("0,5,9", "normalized", "two numbers"),
        ("a,b", "normalized", "two numbers"),
        ("nan,5", "normalized", "finite"),
        ("0,1e999", "normalized", "finite"),
        ("5,5", "normalized", "below the second"),
        ("5,0", "normalized", "below the second"),
        ("0,5", "bayes", "normalized or logistic"),
    ],
)
def test_parse_names_the_fault(text, model, message):
    with pytest.raises(ValueError, match=message):
        Sprt.parse(text, model)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("elo1", "points", "verdict"),
    [(20, 2, "H1"), (20, 1.5, "H1"), (20, 1, "H0"), (20, 0, "H0"), (1e9, 1, "H0")],
)
def test_a_trial_with_no_variance_ends_and_its_verdict_is_final(model, elo1, points, verdict):
    trial = Trial(Sprt(0, elo1, model))
    for _ in range(600):
        trial.add(points)
    assert trial.verdict == verdict
    pairs, llr = trial.pairs, trial.llr
    for _ in range(600):
        trial.add(2 if verdict == "H0" else 0)
    assert (trial.verdict, sum(trial.counts), trial.path[-1]) == (verdict, pairs, (pairs, llr))


def test_a_trial_refuses_impossible_points():
    with pytest.raises(ValueError, match="a pair scores"):
        Trial(Sprt(0, 5)).add(-0.5)


def test_the_path_stays_short_even_and_up_to_date():
    trial = Trial(Sprt(-1, 1, "logistic"))
    for pair in range(1, 3002):
        trial.add(pair % 3)
        assert len(trial.path) <= 512
        assert trial.path[-1] == (pair, trial.llr)
    assert {b - a for (a, _), (b, _) in pairwise(trial.path[:-1])} == {8}


@pytest.mark.parametrize(("model", "game"), [("normalized", DECISIVE), ("logistic", DRAWISH)])
def test_error_rates_are_kept(model, game):
    false_h1, false_h0 = sprt_errors(game, Sprt(0, 100, model), runs=250)
    assert 0.01 <= (false_h1 + false_h0) / 2 <= 0.07  # 5%, and two standard errors of sampling

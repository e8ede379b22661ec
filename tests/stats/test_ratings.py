import math
from itertools import combinations, pairwise, permutations
from operator import add

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.simulations import DECISIVE, DRAWISH, league_coverage
from touchline.league.formats.fixed import RoundRobin, gauntlet
from touchline.stats.elo import estimate, expected_score
from touchline.stats.ratings import Ratings, fit


def both_ways(one, other, wins, draws, losses):
    return {(one, other): [wins, draws, losses], (other, one): [losses, draws, wins]}


@pytest.mark.parametrize(("wins", "draws", "losses"), [(130, 0, 70), (50, 130, 20), (9, 190, 1)])
def test_two_bots_agree_with_a_match(wins, draws, losses):
    ratings = fit("ab", both_ways("a", "b", wins, draws, losses), anchor=("b", 0))
    match = estimate([2 * losses, 2 * draws, 2 * wins])
    assert ratings.elo["a"] == pytest.approx(match.elo, abs=0.5)
    assert ratings.err95["a"] == pytest.approx(match.elo_err95, rel=0.03)


def test_exact_scores_give_back_the_strengths_and_the_first_move():
    truth = {"a": 500, "b": 100, "c": -150, "d": -450}
    results = {}
    for millions, bots in enumerate(combinations(truth, 2), 1):
        for black, white in (bots, bots[::-1]):
            wins = round(millions * 10**6 * expected_score(truth[black] - truth[white] + 70))
            results[black, white] = [wins - 500, 1000, millions * 10**6 - wins - 500]
    ratings = fit(list(truth), results)
    assert ratings.elo == pytest.approx(truth, abs=0.01)
    assert ratings.first_move == pytest.approx(70, abs=0.01)


def test_a_perfect_score_is_finite_and_grows_with_the_evidence():
    few, many = (fit("ab", both_ways("a", "b", n, 0, 0), ("b", 0)) for n in (5, 50))
    assert few.elo["a"] == pytest.approx(400 * math.log10(10.5 / 0.5))
    assert many.elo["a"] == pytest.approx(400 * math.log10(100.5 / 0.5))
    assert few.err95["a"] < few.elo["a"]


def test_a_long_chain_of_perfect_scores_keeps_its_order():
    names = [f"bot{i}" for i in range(40)]
    results = {}
    for strong, weak in pairwise(names):
        results |= both_ways(strong, weak, 1000, 0, 0)
    elo = fit(names, results).elo
    gaps = [elo[strong] - elo[weak] for strong, weak in pairwise(names)]
    assert min(gaps) > 800
    assert gaps == pytest.approx(gaps[::-1])


@pytest.mark.parametrize("favoured", ["black", "white"])
def test_a_newcomer_is_judged_by_its_result_whichever_colour_is_favoured(favoured):
    cell = [20, 0, 0] if favoured == "black" else [0, 0, 20]
    results = {("a", "b"): cell, ("b", "a"): cell}
    for seats, loss in ((("x", "a"), [0, 0, 1]), (("a", "x"), [1, 0, 0])):
        lost = fit("abx", results | {seats: loss}).elo
        won = fit("abx", results | {seats: loss[::-1]}).elo
        assert lost["x"] < min(lost["a"], lost["b"])
        assert won["x"] > max(won["a"], won["b"])


any_results = st.dictionaries(
    st.sampled_from(list(permutations("abcde", 2))),
    st.tuples(*[st.sampled_from([0, 0, 0, 1, 3, 50])] * 3).filter(any),
    min_size=1,
)


@st.composite
def whole_pairs(draw):
    """Results in which each bot has had each colour against an opponent equally often."""
    results = {}
    for seats in draw(st.sets(st.sampled_from(list(combinations("abcde", 2))), min_size=1)):
        games = draw(st.sampled_from([1, 2, 5, 50]))
        for cell in (seats, seats[::-1]):
            low, high = sorted(draw(st.integers(0, games)) for _ in range(2))
            results[cell] = (low, high - low, games - high)
    return results


@given(whole_pairs(), st.data())
def test_a_lost_pair_lowers_a_rating_and_a_won_pair_raises_one(results, data):
    before = fit("abcde", results)
    winner, loser = data.draw(st.permutations(before.groups[0]))[:2]
    for seats, more in both_ways(winner, loser, 1, 0, 0).items():
        results[seats] = tuple(map(add, results.get(seats, (0, 0, 0)), more))
    after = fit("abcde", results)
    assert after.elo[loser] < before.elo[loser]
    assert after.elo[winner] > before.elo[winner]


@given(any_results, st.data())
def test_a_bot_with_one_game_is_below_the_bot_that_beat_it_or_above_the_one_it_beat(results, data):
    opponent = data.draw(st.sampled_from(fit("abcde", results).groups[0]))
    for seats, loss in ((("x", opponent), (0, 0, 1)), ((opponent, "x"), (1, 0, 0))):
        lost, won = (fit("abcdex", results | {seats: game}).elo for game in (loss, loss[::-1]))
        assert lost["x"] < lost[opponent]
        assert won["x"] > won[opponent]


def test_one_colour_alone_says_nothing_of_the_first_move():
    results = {("a", "b"): [700, 0, 300]}
    ratings = fit("ab", results, ("b", 0))
    assert ratings.elo["a"] == pytest.approx(estimate([300, 0, 700]).elo, abs=0.5)
    assert ratings.first_move == 0


def test_the_anchor_moves_the_scale_and_has_no_error():
    results = both_ways("a", "b", 6, 1, 3) | both_ways("b", "c", 7, 0, 3)
    free, pinned = fit("abc", results), fit("abc", results, ("c", 1500))
    assert sum(free.elo.values()) == pytest.approx(0, abs=1e-6)
    assert (pinned.elo["c"], pinned.err95["c"]) == (1500, 0)
    assert pinned.elo["a"] - 1500 == pytest.approx(free.elo["a"] - free.elo["c"])
    assert pinned.err95["a"] > pinned.err95["b"] > 0


def test_groups_that_never_met_are_rated_apart():
    results = both_ways("a", "c", 6, 0, 4) | both_ways("b", "d", 9, 0, 1)
    ratings = fit("abcde", results, ("a", 1000))
    assert ratings.groups == [["a", "c"], ["b", "d"]]
    assert ratings.elo["a"] == 1000
    assert ratings.elo["b"] + ratings.elo["d"] == pytest.approx(2000)
    assert ratings.elo["e"] is ratings.err95["e"] is None


def test_an_anchor_with_no_games_gives_the_mean():
    ratings = fit("abc", both_ways("a", "b", 5, 0, 5), ("c", 1000))
    assert ratings.elo == {"a": pytest.approx(1000), "b": pytest.approx(1000), "c": None}


def test_empty_cells_and_games_of_unlisted_bots_are_left_out():
    nothing = {"a": None, "b": None}
    results = {("a", "b"): [0, 0, 0], ("a", "gone"): [3, 0, 1]}
    assert fit("ab", results) == Ratings(nothing, nothing, None, None, [])


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from(list(permutations("abcde", 2))),
        st.tuples(*[st.sampled_from([0, 0, 0, 1, 7, 10**7])] * 3).filter(any),
        min_size=1,
    )
)
def test_any_results_give_finite_ratings_with_some_doubt(results):
    ratings = fit("abcde", results)
    for name in {name for meeting in results for name in meeting}:
        assert math.isfinite(ratings.elo[name])
        assert 0 < ratings.err95[name] < math.inf
    assert math.isfinite(ratings.first_move)


@pytest.mark.parametrize(
    ("game", "schedule", "rounds", "anchored"),
    [(DECISIVE, RoundRobin, 4, False), (DRAWISH, gauntlet, 25, True)],
)
def test_intervals_cover_the_truth(game, schedule, rounds, anchored):
    covered, _ = league_coverage(game, schedule, 10, 400, rounds, runs=250, anchored=anchored)
    assert 0.93 <= covered <= 0.97

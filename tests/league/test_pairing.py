import pickle
from collections import Counter
from itertools import combinations, islice
from random import Random

import pytest

from tests.benchmarks.simulations import DECISIVE, League, by_ladder, by_round_robin, placing
from touchline.league.formats.fixed import RoundRobin, gauntlet
from touchline.league.formats.matchmaker import Matchmaker
from touchline.league.formats.swiss_pairing import swiss


def bots(number):
    return [f"bot{i:03}" for i in range(number)]


def seated(meetings):
    return [name for meeting in meetings for name in meeting]


def every_round(names):
    """All the ways to pair an even number of bots."""
    if not names:
        yield []
    for other in names[1:]:
        for rest in every_round([name for name in names[1:] if name != other]):
            yield [(names[0], other), *rest]


@pytest.mark.parametrize("number", range(10))
def test_round_robin_has_every_meeting_once(number):
    assert sorted(RoundRobin(bots(number))) == list(combinations(bots(number), 2))


@pytest.mark.parametrize("number", [4, 7, 10])
def test_round_robin_keeps_bots_evenly_busy(number):
    meetings, tables = list(RoundRobin(bots(number))), number // 2
    for start in range(0, len(meetings), tables):
        assert len(set(seated(meetings[start : start + tables]))) == 2 * tables


def test_gauntlet():
    assert gauntlet("cab") == [("c", "a"), ("c", "b")]
    assert gauntlet("c") == gauntlet("") == []


def test_swiss_pairs_close_scores_with_leaders_first():
    points = {"a": 0, "b": 4, "c": 0.5, "d": 2, "e": 3.5, "f": 2}
    assert swiss("abcdef", points, {}, {}) == [("b", "e"), ("d", "f"), ("a", "c")]


def test_swiss_needs_two_bots():
    assert swiss("", {}, {}, {}) == swiss("a", {}, {}, {}) == []


def test_the_bye_goes_to_the_lowest_bot_with_the_fewest():
    points = {"a": 4, "b": 2, "c": 0}
    assert swiss("abc", points, {}, {}) == [("a", "b")]
    assert swiss("abc", points, {}, {"c": 1}) == [("a", "c")]


def test_the_bye_moves_up_to_avoid_a_rematch():
    assert swiss("abc", {"a": 4, "b": 2}, {frozenset("ab"): 1}, {}) == [("a", "c")]


@pytest.mark.parametrize("seed", range(30))
def test_swiss_finds_the_fewest_rematches_then_the_closest_scores(seed):
    rng, names = Random(seed), bots(8)
    points = {name: rng.randrange(20) / 2 for name in names}
    met = {frozenset(two): rng.choice([0, 1, 1, 2]) for two in combinations(names, 2)}

    def cost(meetings):
        rematches = sum(met[frozenset(two)] for two in meetings)
        return rematches, sum((points[a] - points[b]) ** 2 for a, b in meetings)

    assert cost(swiss(names, points, met, {})) == min(map(cost, every_round(names)))


def test_swiss_settles_ties_the_same_way_every_time():
    rng, names = Random(1), bots(30)
    met = {frozenset(two): rng.randrange(3) for two in combinations(names, 2)}
    assert len({tuple(swiss(names, {}, met, {})) for _ in range(20)}) == 1


def test_swiss_sees_at_once_that_two_odd_camps_force_one_rematch():
    names = bots(100)
    met = {frozenset((one, other)): 1 for one in names[:49] for other in names[49:]}
    meetings = swiss(names, {}, met, {})
    assert sorted(seated(meetings)) == names
    assert sum(frozenset(meeting) in met for meeting in meetings) == 1


def test_a_long_swiss_spreads_byes_and_rematches_evenly():
    rng, names = Random(1), bots(7)
    points, met, byes = Counter(), Counter(), Counter()
    for _ in range(42):
        meetings = swiss(names, points, met, byes)
        met.update(map(frozenset, meetings))
        points.update(map(rng.choice, meetings))
        byes.update(set(names) - set(seated(meetings)))
        assert max(byes.values()) - min(byes[name] for name in names) <= 1
    assert len(met) == 21
    assert max(met.values()) - min(met.values()) <= 2


@pytest.mark.parametrize(("number", "rounds"), [(6, 4), (6, 5), (7, 7), (8, 7), (12, 11)])
def test_swiss_pairs_no_round_that_forces_a_rematch_later(number, rounds):
    for seed in range(20):
        rng, names = Random(seed), bots(number)
        points, met, byes = Counter(), Counter(), Counter()
        for after in reversed(range(rounds)):
            meetings = swiss(names, points, met, byes, after)
            met.update(map(frozenset, meetings))
            points.update(map(rng.choice, meetings))
            byes.update(set(names) - set(seated(meetings)))
        assert len(met) == rounds * (number // 2)


def test_the_ladder_gives_everyone_a_first_meeting_first():
    ladder = Matchmaker()
    assert set(seated(ladder.choose("abcde", (), {}, {}) for _ in range(3))) == set("abcde")


def test_the_ladder_needs_two_free_bots():
    assert Matchmaker().choose([], [], {}, {}) is None
    assert Matchmaker().choose(["a"], ["b", "c"], {}, {}) is None


def test_two_that_just_met_wait_for_others_unless_they_are_alone():
    ladder = Matchmaker()
    assert ladder.choose("ab", "cd", {}, {}) == ("a", "b")
    assert ladder.choose("ab", "cd", {}, {}) is None
    assert ladder.choose("ab", "", {}, {}) == ("a", "b")
    assert "c" in ladder.choose("abc", "", {}, {})


def test_the_ladder_prefers_close_ratings():
    names, ladder = bots(20), Matchmaker()
    elo, err95 = {name: 100 * i for i, name in enumerate(names)}, dict.fromkeys(names, 50)
    meetings = [ladder.choose(names, (), elo, err95) for _ in range(300)]
    assert sum(elo[b] - elo[a] <= 400 for a, b in meetings) > 240  # 110 in a round robin


def test_no_bot_starves_however_far_off_or_well_known():
    names, ladder = bots(12), Matchmaker()
    elo = dict.fromkeys(names, 0) | {names[0]: 1e6}
    err95 = dict.fromkeys(names, 30) | {names[0]: 0, names[1]: 5000, names[2]: None}
    meetings = [ladder.choose(names, (), elo, err95) for _ in range(400)]
    for start in range(0, 400, 40):
        assert set(seated(meetings[start : start + 40])) == set(names)


@pytest.mark.parametrize("jobs", [1, 2, 4])
def test_camps_far_apart_get_connected(jobs):
    names, ladder, rng = bots(8), Matchmaker(), Random(jobs)
    elo, err95 = {name: 3000 * (i // 2) for i, name in enumerate(names)}, dict.fromkeys(names, 20)
    league, playing = League(rng, DECISIVE, 2, 0), []
    league.names, league.strength = names, elo
    for _ in range(40):
        busy = seated(playing)
        free = [name for name in names if name not in busy]
        if len(playing) < jobs and (meeting := ladder.choose(free, busy, elo, err95)):
            playing.append(meeting)
        else:
            league.play(playing.pop(rng.randrange(len(playing))))
    assert league.ratings().groups == [names]


def test_a_gap_that_chance_has_widened_is_closed_again():
    league = League(Random(4), DECISIVE, 20, 1000)
    for meeting in islice(by_ladder(league), 380):
        league.play(meeting)
    assert max(league.ratings().err95.values()) < 170


def test_a_newcomer_is_placed_sooner_than_by_round_robin():
    _, on_ladder = placing(by_ladder, 1000, seed=1)
    _, in_round_robin = placing(by_round_robin, 1000, seed=1)
    assert on_ladder < in_round_robin / 3


def test_the_ladders_memory_does_not_grow_with_games():
    ladder, sizes = Matchmaker(), []
    for _ in range(2):
        for _ in range(1000):
            ladder.choose("abcdef", (), {}, {})
        sizes.append(len(pickle.dumps(ladder)))
    assert sizes[0] == sizes[1]

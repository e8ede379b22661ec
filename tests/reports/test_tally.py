from random import Random

from touchline.league.standings import Tally
from touchline.stats.sprt import Sprt
from touchline.store.database import Result


def result(id, winner, bots="ab", reason="agreed"):
    black, white = bots if id % 2 else bots[::-1]
    text = {black: "B+1", white: "W+1", None: "0"}[winner]
    return Result(id, (id + 1) // 2, black, white, text, reason, winner, "")


def tally_of(results, names="ab", sprt=None):
    total = Tally(names, sprt)
    for each in results:
        total.add(each)
    return total


def test_totals_follow_the_bot_through_swapped_colours():
    total = tally_of([result(1, "a"), result(2, "a", reason="time"), result(3, None)])
    best, worst = total.standings().rows
    assert best[:6] == ("a", 3, 2, 1, 0, 0)
    assert worst[:6] == ("b", 3, 0, 1, 2, 1)
    assert (best.points, worst.points) == (2.5, 0.5)


def test_only_whole_pairs_count_as_pairs():
    total = tally_of([result(1, "a"), result(3, "a"), result(4, "b"), result(6, "a")])
    assert total.pairs == [0, 0, 1, 0, 0]


def test_the_sprt_takes_pairs_in_schedule_order_however_they_finish():
    random, sprt = Random(1), Sprt(0, 100)
    results = [result(id, "a" if random.random() < 0.7 else "b") for id in range(1, 401)]
    in_order = tally_of(results, sprt=sprt).trial
    losses_first = tally_of(sorted(results, key=lambda r: r.winner == "a"), sprt=sprt).trial
    assert in_order.verdict == losses_first.verdict == "H1"
    assert (in_order.pairs, in_order.llr) == (losses_first.pairs, losses_first.llr)


def test_a_verdict_is_final():
    results = [result(id, "a" if id <= 40 else "b") for id in range(1, 401)]
    assert tally_of(results, sprt=Sprt(0, 200)).trial.verdict == "H1"


def test_groups_that_never_met_are_reported_and_idle_bots_have_no_rating():
    standings = tally_of([result(1, "a"), result(3, "c", "cd")], "abcde").standings()
    assert [[entry.name for entry in group] for group in standings.groups] == [
        ["a", "b"],
        ["c", "d"],
    ]
    assert standings.rows[-1][:8] == ("e", 0, 0, 0, 0, 0, None, None)

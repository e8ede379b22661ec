from collections import Counter
from itertools import permutations

import pytest

from tests.league.leagues import picker, play, report, stored, write_league
from touchline.errors import UserError
from touchline.store.database import Store


def seats(records):
    return Counter((record.first, record.second) for record in records)


async def test_a_round_robin_plays_every_meeting_as_a_pair_each_round(tmp_path):
    run, records = await play(write_league(tmp_path, rounds=2))
    assert seats(records) == dict.fromkeys(permutations("abc", 2), 2)
    assert [record.id for record in records] == list(range(1, 13))
    for there, back in zip(records[::2], records[1::2], strict=True):
        assert (there.pair, there.round, there.first) == (back.pair, back.round, back.second)
    assert run.total == len(records) == 12


async def test_in_a_gauntlet_the_first_bot_meets_the_rest(tmp_path):
    _, records = await play(write_league(tmp_path, "z a b", format="gauntlet"))
    assert set(seats(records)) == {("z", "a"), ("a", "z"), ("z", "b"), ("b", "z")}


async def test_swiss_avoids_rematches_and_shares_out_the_byes(tmp_path):
    _, records = await play(write_league(tmp_path, "a b c d e", format="swiss", rounds=3))
    assert len(records) == 12
    assert set(seats(records).values()) == {1}
    byes = [set("abcde") - {r.first for r in records if r.round == n} for n in (1, 2, 3)]
    assert len(set.union(*byes)) == 3


async def test_a_ladder_with_rounds_ends_and_leaves_nobody_out(tmp_path):
    path = write_league(tmp_path, "a b c d", format="ladder", rounds=3)
    await play(path, stop_after=3)
    await play(path)
    games = stored(path)
    assert list(games) == list(range(1, 13))
    assert {first for _, first, *_ in games.values()} == set("abcd")


@pytest.mark.parametrize("format", ["round-robin", "gauntlet", "swiss"])
async def test_a_league_that_is_resumed_plays_the_same_games(tmp_path, format):
    settings = {"format": format, "rounds": 3, "openings": "random:2"}
    whole = write_league(tmp_path, name="whole", **settings)
    broken = write_league(tmp_path, name="broken", **settings)
    await play(whole)
    for games in (1, 3, 4):
        await play(broken, stop_after=games)
        assert len(stored(broken)) == games
    await play(broken)
    assert stored(broken) == stored(whole)
    assert (await play(broken))[1] == []


async def test_holes_left_by_games_that_finished_out_of_order_are_filled(tmp_path):
    path = write_league(tmp_path, rounds=2)
    await play(path)
    whole = stored(path)
    with Store.open(path.with_suffix(".db")) as store:
        for id in (1, 3, 4, 8):
            store.forget(id)
    _, records = await play(path)
    assert sorted(record.id for record in records) == [1, 3, 4, 8]
    assert stored(path) == whole


async def test_more_rounds_or_bots_play_only_what_is_new(tmp_path):
    await play(write_league(tmp_path, "a b"))
    _, records = await play(write_league(tmp_path, "b a", rounds=2))
    assert [record.round for record in records] == [2, 2]
    _, records = await play(write_league(tmp_path, "c a b", rounds=2))
    assert seats(records) == {("c", "a"): 2, ("a", "c"): 2, ("c", "b"): 2, ("b", "c"): 2}


async def test_a_removed_bot_keeps_its_games_and_leaves_the_standings(tmp_path):
    await play(write_league(tmp_path, "a b c"))
    _, records = await play(path := write_league(tmp_path, "a b"))
    assert records == []
    assert len(stored(path)) == 6
    assert {row.name: row.games for row in report(path).rows} == {"a": 2, "b": 2}


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"rules": "size = 4, limit = 8"}, "size=3 there, size=4 here"),
        ({"game": "belt", "rules": ""}, "edaraz there, belt here"),
        ({"time": "5+1"}, r"no clock there, 5\+1 here"),
    ],
)
async def test_other_terms_are_refused_naming_the_difference(tmp_path, change, difference):
    await play(write_league(tmp_path, "a b"))
    with pytest.raises(UserError, match=difference):
        await play(write_league(tmp_path, "a b", rounds=2, **change))


async def test_another_clock_for_one_bot_is_refused(tmp_path):
    await play(path := write_league(tmp_path, "a b"))
    path.write_text(path.read_text() + '\ntime = "9"')
    with pytest.raises(UserError, match="time of b"):
        await play(path)


async def test_a_trillion_rounds_start_at_once(tmp_path):
    run, records = await play(write_league(tmp_path, rounds=10**12), stop_after=2)
    assert (len(records), run.total) == (2, 6 * 10**12)


async def test_every_bot_is_checked_before_the_first_game(tmp_path):
    path = write_league(tmp_path, {"a": picker(), "b": picker(), "last": "./nowhere"})
    with pytest.raises(UserError, match=r"cannot start last: \./nowhere"):
        await play(path)
    assert stored(path) == {}


async def test_with_a_handicap_the_first_bot_stays_black(tmp_path):
    _, records = await play(write_league(tmp_path, "z a", rules="size = 3, handicap = 2"))
    assert [record.black for record in records] == ["z", "z"]


async def test_both_games_of_a_pair_share_an_opening_from_the_file(tmp_path):
    (tmp_path / "book").write_text("c3 a1\nb2\n")
    _, records = await play(write_league(tmp_path, "a b", rounds=3, openings="book"))
    first, second = ["black c3", "white a1"], ["black b2"]
    assert [r.moves[: r.opening] for r in records] == [first, first, second, second, first, first]


async def test_an_sprt_between_two_bots_of_a_swiss_league_reaches_its_verdict(tmp_path):
    bots = {"a": picker(), "b": picker("resign"), "c": picker("resign")}
    await play(write_league(tmp_path, bots, format="swiss", rounds=3))
    del bots["c"]
    run, _ = await play(write_league(tmp_path, bots, format="swiss", rounds=40, sprt="0,200"))
    assert run.trial.verdict == "H1"


async def test_an_sprt_ends_the_run_for_good(tmp_path):
    path = write_league(tmp_path, {"a": picker(), "b": picker("resign")}, sprt="0,200")
    run, records = await play(path)
    assert run.trial.verdict == "H1"
    assert len(records) == 2 * run.trial.pairs
    assert (await play(path))[1] == []

"""What the table tells a player."""

import json

import pytest

from tests.web.hosting import text_of
from tests.web.play.playing import Table, alternate

NOTATION = ("W+", "B+", "off&gt;", "off>", "lifeline=", "komi=", "komi:", "side:", "(guest)")


def assert_plain(table):
    view = table.view()
    shown = text_of(table.get().text + view["panel"]) + view["board"]
    assert [notation for notation in NOTATION if notation in shown] == []


def prompt(table, draft=""):
    return text_of(json.loads(table.get(f"/draft?draft={draft}").text)["prompt"])


def test_the_pie_is_told_with_its_komi(daemon):
    host, friend = Table.for_two(daemon, pie="on")
    alternate(host, friend, "komi:3 side:white")
    words = host.words()
    assert "komi 3" in words and "Your friend took White" in words
    assert "You took White" in friend.words()
    assert_plain(host)


def test_a_capture_is_told(daemon):
    table = Table.start(daemon, "captor")
    table.play("a1", "e3", "c5")
    table.wait_for_turn()
    assert "captor played d4 and captured a1" in table.words()


def test_a_players_own_move_is_still_told_once_the_opponent_has_answered(daemon):
    host, friend = Table.for_two(daemon)
    alternate(host, friend, "a1 b1 e3 a2 c5 d4 c3")
    news = friend.words().partition("Your turn")[0]
    assert "captured a1" in news and "c3" in news and "c5" not in news


def test_the_count_is_told_in_its_parts(daemon):
    host, friend = Table.for_two(daemon, komi=4)
    alternate(host, friend, "b1 release a2 release b2 e5")
    assert "Costs this turn and a point" in friend.words()
    assert "If accepted, you lose by 1.5" in host.words()
    host.play("propose")
    assert "Accept You win by 1.5" in friend.words()
    friend.play("accept")
    words = host.ending()
    assert "Your friend won by 1.5" in words and "You won by 1.5" in friend.words()
    assert "Territory 1 0 Prisoners 0 2" in words and "0 0.5 Total 1 2.5" in words
    assert_plain(host)


def test_a_bot_that_never_accepts_an_end_is_named(daemon):
    table = Table.start(daemon, "greedy", seat="second")
    table.wait_for_turn()
    assert "greedy never accepts" in table.words()
    table.post("/leave")


def test_a_turn_of_belt_is_told_without_its_notation(daemon):
    host, friend = Table.for_two(daemon, game="belt", size=7)
    alternate(host, friend, "3.5,3.5 off>off resign")
    assert "Your friend passed" in host.ending()
    assert_plain(host)


def test_no_stone_is_asked_for_when_no_cell_is_open(daemon):
    host, friend = Table.for_two(daemon, size=2, komi=1)
    alternate(host, friend, "a1 c2 b1 b3 a2")
    assert friend.get("/check?draft=b2").text == "" and "place a stone" in prompt(friend)
    host, friend = Table.for_two(daemon, size=2, komi=2)
    alternate(host, friend, "a1 c2 b1 b3 b2 release a2")
    assert "release" in prompt(friend) and "place" not in prompt(friend)


@pytest.mark.parametrize(
    ("options", "moves", "draft", "asked"),
    [
        ({}, "", "", {"new piece"}),
        ({}, "", "1,1", {"new piece", "of yours"}),
        ({}, "", "1,1;3,3", set()),
        ({"pieces": 1}, "", "1,1", {"of yours"}),
        ({"pieces": 3}, "0.6,2 1.4,2.8;1.4,1.2", "", {"of yours", "belted"}),
    ],
)
def test_belt_asks_only_for_what_can_be_done(daemon, options, moves, draft, asked):
    host, friend = Table.for_two(daemon, game="belt", size=4, **options)
    alternate(host, friend, moves)
    words = prompt(host, draft)
    assert {way for way in ("new piece", "of yours", "belted") if way in words} == asked


def test_a_refusal_is_a_sentence(daemon):
    table = Table.start(daemon, "sleeper", "belt", 7)
    assert table.get("/refusal?draft=2,2;2.5,2").text == "A piece there would overlap another."
    assert "not a Belt move" in table.get("/refusal?draft=<b>").text

"""Options, `move_info`, adjudication and `ponder`, as the game loop handles them."""

import json

import pytest
from msgspec.structs import replace

from tests.arbiter.stage import SHORT, check, lines, play, play_pairings, puppet, verdict
from tests.support import wait_for
from touchline.arbiter.play import play_game
from touchline.arbiter.spec import Adjudication, GameSpec, Terms
from touchline.errors import UserError
from touchline.players.move_info import read_move_info
from touchline.players.pool import open_pool
from touchline.store.record import MoveInfo
from touchline_protocol.messages import Reply

PLAIN = "lists=game,play,genmove"
DECLARED = [
    {"name": "depth", "type": "int", "default": 3, "min": 1, "max": 9},
    {"name": "greed", "type": "float", "default": 0.5},
    {"name": "book", "type": "bool", "default": True},
    {"name": "style", "type": "string", "default": "calm"},
]
TUNABLE = f"{PLAIN},options,set_option", f"options-is={json.dumps(DECLARED)}"


async def test_options_are_set_when_they_differ_and_without_a_restart(tmp_path):
    diary, bob = tmp_path / "diary", puppet("bob")
    plain = puppet("ann", *TUNABLE, f"diary={diary}")
    deep = replace(plain, options=(("book", "off"), ("depth", "7"), ("greed", 0.5)))
    games = await play_pairings((deep, bob), (deep, bob), (plain, bob))
    heard = [line if "option " in line else line.split()[0] for line in lines(diary)]
    assert [line for line in heard if line not in ("play", "genmove")] == [
        *("list_commands", "options", "set_option depth 7", "set_option book false", "game"),
        *("game", "set_option depth 3", "set_option book true", "game"),
    ]
    assert games[0].record.options == {"ann": {"book": False, "depth": 7, "greed": 0.5}}
    assert games[2].record.options == {}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (("dept", 1), "no option 'dept'.*depth"),
        (("depth", 10), "from 1 to 9"),
        (("depth", "2.5"), "whole number"),
        (("depth", True), "whole number"),
        (("greed", "nan"), "a number"),
        (("book", "maybe"), "true or false"),
        (("style", "a\nquit"), "control character"),
        (("style", "a  b"), "two in a row"),
    ],
)
async def test_a_wrong_value_is_refused_before_any_game(option, cause):
    with pytest.raises(UserError, match=cause):
        await check(puppet("ann", *TUNABLE, options=(option,)))


async def test_a_bot_whose_options_cannot_be_read_has_none():
    ann = puppet("ann", TUNABLE[0], "options-is=depth")
    assert (await play(ann)).reason == "limit"
    with pytest.raises(UserError, match="cannot be read"):
        await check(replace(ann, options=(("depth", 1),)))


def evaluator(name, *arguments, **info):
    return puppet(name, f"{PLAIN},move_info", f"move_info-is={json.dumps(info)}", *arguments)


async def test_move_info_is_stored_beside_its_move():
    ann = evaluator("ann", "move_info@2 say =", win=0.75, pv=["c3"], comment="<b>", other=1)
    record = await play(ann, opening=("a3", "e3"), game="edaraz size=3 limit=6")
    said = MoveInfo(win=0.75, pv=("c3",), comment="<b>")
    assert record.info == [None, None, said, None, None, None]
    assert (await play(puppet("ann"))).info == []


@pytest.mark.parametrize("reply", ["? no", '= {"win":2}', "= " + "[" * 70_000])
async def test_a_bad_move_info_is_a_warning_and_no_forfeit(reply):
    (played,) = await play_pairings((evaluator("ann", f"move_info say {reply}"), puppet("bob")))
    assert (played.record.reason, played.record.info) == ("limit", [])
    assert list(played.warnings) == ["ann"]


@pytest.mark.parametrize(
    "value",
    [
        *("[]", "{", '{"lead":1e999}', '{"depth":-1}', '{"pv":"e5"}', '{"comment":"\\ud800"}'),
        *({"win": float("nan")}, {"lead": float("inf")}, {"comment": "x" * 5000}, b"\xff", 7),
    ],
)
def test_what_cannot_be_stored_is_dropped(value):
    with pytest.raises(ValueError, match=r"\w"):
        read_move_info(Reply(True, value))


async def adjudicated(ann, bob, moves=1, **how):
    terms = Terms(SHORT, adjudication=Adjudication(0.9, moves))
    async with open_pool() as pool:
        return await play_game(GameSpec(terms, ann, bob, **how), pool)


async def test_a_game_ends_once_both_bots_agree():
    record = (await adjudicated(evaluator("ann", win=0.1), evaluator("bob", win=0.9))).record
    assert (verdict(record), len(record.moves)) == (("W+R", "adjudicated", "bob"), 2)


@pytest.mark.parametrize("bob", [{"win": 1}, {"win": 0.2}, {}])
async def test_one_bots_word_is_not_enough(bob):
    played = await adjudicated(evaluator("ann", win=1), evaluator("bob", **bob))
    assert played.record.reason == "limit"


async def test_a_doubt_starts_the_count_again():
    ann = evaluator("ann", "moves=c3,c2,a3,e3", 'move_info@2 say = {"win":0.5}', win=1)
    bob = evaluator("bob", "moves=b2,d4,c5,c1", win=0)
    terms = {"game": "edaraz size=3 limit=8", "adjudication": Adjudication(0.9, 2)}
    record = await play(ann, bob, **terms)
    assert (verdict(record), len(record.moves)) == (("B+R", "adjudicated", "ann"), 7)


async def test_a_game_that_is_played_out_notes_the_call():
    played = await adjudicated(evaluator("ann", win=1), evaluator("bob", win=0), play_out=True)
    assert (played.record.reason, played.notes.called) == ("limit", "ann")


@pytest.mark.parametrize("ponder", [True, False])
async def test_without_ponder_a_bot_stands_still_in_its_opponents_turn(tmp_path, ponder):
    go, thought, moved = (tmp_path / name for name in ("go", "thought", "moved"))
    ann = puppet("ann", f"after-genmove wait {go}", f"after-genmove touch {thought}", ponder=ponder)
    waiting = f"genmove wait {thought}" if ponder else "genmove sleep 0.2"
    bob = puppet(
        "bob", f"genmove touch {go}", waiting, f"genmove touch {moved}", "genmove sleep 0.02"
    )
    assert (await play(ann, bob, game="edaraz size=3 limit=2")).reason == "limit"
    wait_for(thought.exists)
    assert (thought.stat().st_mtime_ns <= moved.stat().st_mtime_ns) == ponder

"""What every game must do, whatever its rules."""

import json
import pickle
import random
from xml.etree import ElementTree

import pytest

from tests.games.playing import played_at_random, refusal
from tests.games.toy import Toy
from touchline.games import GAMES, CannotUndo, MalformedMove, Outcome, new_game, opponent

DESCRIPTIONS = [
    "toy",
    "toy size=9 limit=4",
    "edaraz size=4",
    "edaraz size=3 pie=on",
    "edaraz size=3 handicap=3 komi=2 lifeline=before limit=60",
    "belt size=5 limit=30",
    "belt size=4 pieces=20 recolor=off limit=40",
    "belt size=4 pieces=1",
]
COMMON_KEYS = "game rules phase to_move turn last black white score legal result reason"


@pytest.fixture(autouse=True)
def third_game(monkeypatch):
    monkeypatch.setitem(GAMES, "toy", Toy)


@pytest.fixture(params=DESCRIPTIONS)
def description(request):
    return request.param


def test_every_game_is_covered():
    assert {description.split()[0] for description in DESCRIPTIONS} == set(GAMES)


@pytest.mark.parametrize("seed", range(2))
def test_a_playout_ends_and_can_be_undone(description, seed):
    game, rng, states = new_game(description), random.Random(seed), []
    while not game.outcome:
        states.append(state := game.state())
        assert list(state)[:12] == COMMON_KEYS.split()
        assert json.loads(json.dumps(state)) == state
        assert len(set(state["legal"])) == len(state["legal"]) > 0
        assert all(map(game.is_legal, state["legal"]))
        move, mover = rng.choice(state["legal"]), game.to_move
        assert refusal(game, move, opponent(mover)) == "out-of-turn"
        assert game.state() == state
        assert game.play(move.upper(), mover) == move
        assert game.history[-1] == f"{mover} {move}"

    assert (game.phase, game.to_move, game.legal_moves()) == ("over", None, [])
    assert Outcome.parse(*game.outcome) == game.outcome
    assert refusal(game, move, "first") == "game-over"
    for state in reversed(states):
        game.undo()
        assert game.state() == state
    with pytest.raises(CannotUndo):
        game.undo()


def test_the_description_and_history_replay_a_game(description):
    game = played_at_random(description, 1000)
    replay = new_game(game.description)
    for entry in game.history:
        who, move = entry.split()
        replay.play(move, who)
    assert replay.state() == game.state()


@pytest.mark.parametrize("duplicate", [lambda g: g.copy(), lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_goes_its_own_way(description, duplicate):
    game = played_at_random(description, 12)
    state, twin = game.state(), duplicate(game)
    assert twin.state() == state
    while twin.history:
        twin.undo()
    assert twin.state() == new_game(description).state()
    twin.play(twin.legal_moves()[-1])
    assert game.state() == state
    while game.history:
        game.undo()
    assert game.state() == new_game(description).state()


def test_spoiling_a_state_does_not_touch_the_game(description):
    game = played_at_random(description, 4)
    for value in game.state().values():
        if isinstance(value, list | dict):
            value.clear()
    assert game.state() == played_at_random(description, 4).state()


def test_an_adjudication_is_no_move_but_can_be_undone(description):
    game = new_game(description)
    before = game.state()
    game.adjudicate(Outcome("W+T", "time"))
    assert (game.state()["result"], game.to_move, game.history) == ("W+T", None, [])
    with pytest.raises(ValueError, match="game-over"):
        game.end_by_count()
    with pytest.raises(MalformedMove):
        game.play("?")
    game.undo()
    assert game.state() == before


@pytest.mark.parametrize("name", ["belt", "edaraz", "toy"])
def test_resigning_and_counting(name):
    game = played_at_random(name, 1)
    game.play("resign")
    assert (game.outcome, game.history[-1], game.turn) == (("B+R", "resign"), "white resign", 1)
    game.undo()
    game.end_by_count()
    assert game.outcome == (f"B+{game.score()[0]:g}", "limit")
    assert game.match_limit(game.default_rules()) > 0


@pytest.mark.parametrize("moves", [0, 1, 9, 1000])
def test_drawings_fit_in_a_reply_and_in_a_page(description, moves):
    game = played_at_random(description, moves)
    text, svg = game.showboard(), game.svg()
    assert text.startswith(f"{game.caption}\n")
    assert "#" not in text
    assert all(line.strip() for line in text.split("\n") + svg.split("\n"))
    for element in ElementTree.fromstring(svg).iter():
        assert element.tag.removeprefix("{http://www.w3.org/2000/svg}") not in ("style", "script")
        assert not {"id", "style"} & set(element.attrib)

"""What every game must do, whatever its rules."""

import pickle
from random import Random

import pytest

from tests.games.playing import played, played_at_random, refusal
from tests.games.toy import Toy
from touchline.check import game_playouts
from touchline.games import (
    GAMES,
    CannotUndo,
    MalformedMove,
    Move,
    Outcome,
    for_match,
    new_game,
    opponent,
)
from touchline.games.registry import BUILT_IN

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
    assert {description.split()[0] for description in DESCRIPTIONS} == {*BUILT_IN, "toy"}


def test_playouts_keep_every_promise(description, monkeypatch):
    # The toy is in this process alone; tests/games/test_check_game.py covers the other process.
    monkeypatch.setattr(game_playouts._Playouts, "replay_in_another_process", lambda self: None)
    (kept,) = game_playouts.check_game(for_match(description), moves=30)
    assert kept.moves >= kept.games > 0


def test_the_house_rules_are_the_same_in_every_game(description):
    game = new_game(description)
    assert list(game.state())[:12] == COMMON_KEYS.split()
    with pytest.raises(CannotUndo):
        game.undo()
    move, mover = game.legal_moves()[0], game.to_move
    assert refusal(game, move, opponent(mover)) == "out-of-turn"
    game.play(move)
    assert (game.moves, game.history) == ([Move(mover, move)], [f"{mover} {move}"])
    game = played_at_random(description, 1000)
    assert (game.phase, game.to_move) == ("over", None)
    assert refusal(game, move, "first") == "game-over"


def test_a_state_does_not_depend_on_what_was_looked_at_before(description):
    game, random = new_game(description), Random(1)
    for _ in range(40):
        for _ in range(random.randrange(5)):
            if game.outcome or (game.moves and random.random() < 0.3):
                game.undo()
            else:
                game.play(random.choice(game.copy().legal_moves()))
        assert game.state() == played(description, " ".join(m.text for m in game.moves)).state()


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

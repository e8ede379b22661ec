"""The compiled rules and playouts, held against the referee."""

from collections import Counter
from random import Random

import pytest

pytest.importorskip("numba")

import numpy as np
from numba import njit

from tests.games.playing import played, played_at_random, refusal
from touchline.games import new_game
from touchline_bots.samples.edaraz.playout import play_out
from touchline_bots.samples.edaraz.position import SLOTS, act, count, number, position_of


@njit
def seed_playouts(seed):
    np.random.seed(seed)  # compiled code has a generator of its own


def acts(position, move):
    return act(position, np.uint16(number(move)))  # the type that the search compiles it for


def essence(position):
    cells = position["cells"][: position["area"]]
    fields = position["at"], position["sight"][cells], position["captives"], position["mover"]
    return [field.tolist() for field in fields]


def compare_every_move(game, position, met):
    before = essence(position)
    for move in [*game.cells, "release"]:
        trial = position.copy()
        accepted = acts(trial, move)
        code = refusal(game, move)
        met[code or ("capture" if game.captured else "quiet")] += 1
        if code is None:
            game.undo()
        assert accepted == (code in (None, "repetition")), (game.description, game.history, move)
        assert accepted or essence(trial) == before


@pytest.mark.parametrize("lifeline", ["placed", "before"])
def test_the_compiled_rules_are_the_referees(lifeline):
    random, met = Random(1), Counter()
    for size in [2] * 10 + [3] * 20 + [4] * 4 + [7]:
        option = random.choice(["komi=0", "komi=3", "handicap=3"])
        game = new_game(f"edaraz size={size} {option} lifeline={lifeline} limit=200")
        position = position_of(game)
        while not game.outcome:
            if size < 7 or game.turn % 10 == 0:
                compare_every_move(game, position, met)
            assert acts(position, game.play(random.choice(game.legal_moves())))
            assert essence(position) == essence(position_of(game))
            if game.turn:
                black, white = game.score()
                assert count(position) == black - white

    assert {"capture", "no-lifeline", "occupied", "prison-empty"} <= set(met)
    assert ("suicide" in met) == (lifeline == "before")


@pytest.mark.parametrize("lifeline", ["placed", "before"])
def test_the_widest_board_fits(lifeline):
    game = played_at_random(f"edaraz size=13 lifeline={lifeline}", 450)
    met = Counter()
    compare_every_move(game, position_of(game), met)
    assert met["quiet"]


@pytest.mark.parametrize("lifeline", ["placed", "before"])
def test_a_playout_ends_when_the_loser_has_no_action(lifeline):
    game = played(f"edaraz size=4 komi=2 lifeline={lifeline}")
    seed_playouts(1)
    stuck = 0
    for _ in range(50):
        position = position_of(game)
        lead = play_out(position, np.full(SLOTS, -1, np.int8))
        if position["turns_left"]:
            stuck += 1
            assert not any(acts(position, move) for move in [*game.cells, "release"])
            assert (lead > 0) == (position["mover"] == 1)
    assert stuck


def test_a_playout_is_counted_at_the_limit():
    position = position_of(played("edaraz size=4 komi=5 limit=1"))
    assert play_out(position, np.full(SLOTS, -1, np.int8)) == 36 + 0.5 - 5

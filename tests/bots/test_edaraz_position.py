"""The compiled rules, held against the referee."""

from collections import Counter
from random import Random

import pytest

pytest.importorskip("numba")

from tests.games.playing import played_at_random, refusal
from touchline.games import new_game
from touchline_bots.samples.edaraz.position import (
    act,
    can_place,
    count,
    number,
    position_of,
    would_take,
)


def essence(position):
    cells = position["cells"][: position["area"]]
    fields = position["at"], position["sight"][cells], position["captives"], position["mover"]
    return [field.tolist() for field in fields]


def compare_every_move(game, position, met):
    before = essence(position)
    for move in game.cells:
        accepted = can_place(position, number(move))
        code = refusal(game, move)
        met[code or ("capture" if game.captured else "quiet")] += 1
        if code is None:
            taken = position["taken"][: would_take(position, number(move))]
            assert sorted(taken) == sorted(map(number, game.captured))
            game.undo()
        assert accepted == (code in (None, "repetition")), (game.description, game.history, move)
        assert essence(position) == before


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
            act(position, number(game.play(random.choice(game.legal_moves()))))
            assert essence(position) == essence(position_of(game))
            if game.turn:
                black, white = game.score()
                assert count(position) == black - white

    assert {"capture", "no-lifeline", "occupied"} <= set(met)
    assert ("suicide" in met) == (lifeline == "before")


@pytest.mark.parametrize("lifeline", ["placed", "before"])
def test_the_widest_board_fits(lifeline):
    game = played_at_random(f"edaraz size=13 lifeline={lifeline}", 450)
    met = Counter()
    compare_every_move(game, position_of(game), met)
    assert met["quiet"]

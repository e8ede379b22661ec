from random import Random

import pytest

from tests.bots.belt_games import BELT, ODD_RULES, blindly, play_out, set_up
from touchline.games import Belt
from touchline_bots.samples.belt.greedy import choose


@pytest.mark.parametrize("rules", ODD_RULES, ids=str)
def test_plays_legally_under_any_rules(rules):
    game = play_out(Belt(limit=60, **rules), choose, choose)
    assert game.outcome.reason in ("limit", "no-action")


@pytest.mark.parametrize("recolor", ["on", "off"])
def test_takes_a_belted_enemy(recolor):
    game = set_up(BELT, ["5,5"], recolor=recolor)
    game.play(choose(game, Random(0)))
    assert game.pieces("white") == []


def test_closes_a_belt_and_takes_the_piece():
    game = set_up(BELT[:2], ["5,5"])
    game.play(choose(game, Random(0)))
    assert game.score() == (4, 0)


def test_beats_random_with_either_colour():
    assert play_out(Belt(size=9, limit=80), choose, blindly).outcome.winner == "black"
    assert play_out(Belt(size=9, limit=80), blindly, choose).outcome.winner == "white"


def test_a_seed_reproduces_the_game():
    first, again, other = (
        play_out(Belt(size=7, limit=40), choose, choose, seed).history for seed in (1, 1, 2)
    )
    assert first == again != other

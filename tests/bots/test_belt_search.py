from functools import partial
from itertools import count
from math import inf
from random import Random

import pytest

from tests.bots.belt_games import BELT, ODD_RULES, blindly, play_out, set_up
from touchline.games import Belt
from touchline.games.belt.geometry import format_point
from touchline_bots.samples.belt import greedy, planner, regions, search
from touchline_bots.samples.belt.planner import Planner
from touchline_bots.samples.belt.position import Position
from touchline_bots.samples.belt.search import Search
from touchline_bots.samples.belt.turns import write_turn


@pytest.fixture(scope="module")
def choose():
    return partial(Search().choose, seconds=None)


def crowded(seed, **rules):
    """A game in which every piece has been put down at random."""
    game, random = Belt(size=9, **rules), Random(seed)
    while game.supply:
        game.play(blindly(game, random))
    return game


@pytest.mark.parametrize("recolor", ["on", "off"])
@pytest.mark.parametrize("seed", range(5))
def test_a_plan_foresees_what_the_referee_finds(seed, recolor):
    game = crowded(seed, recolor=recolor)
    plans = list(Planner(game.to_move, Random(seed), inf).turns(Position.of(game), 8))
    assert plans
    for plan in plans:
        game.play(write_turn(plan.relocations))
        assert plan.position.supply == game.supply
        for colour, belted in plan.position.belted.items():
            pieces = game.pieces(colour)
            assert list(map(format_point, plan.position.board.pieces(colour))) == pieces
            assert set(map(format_point, belted)) == set(pieces) & set(game.belted)
        game.undo()


def test_free_hints_close_and_break_belts():
    checked = {True: 0, False: 0}
    for seed in range(60):
        position = Position.of(crowded(seed))
        for piece, colour in position.board.colours.items():
            group, loose = position.groups[piece], frozenset(position.loose(piece))
            if belted := piece in position.belted[colour]:
                hints = regions.breaking_places(piece, group, 9)
            elif loose and all(position.groups[member] & group for member in loose):
                hints = regions.closing_places(piece, group, loose, 9)
            else:
                continue
            for place in filter(position.is_free, hints):
                assert position.put(place, colour).board.is_belted(piece) != belted
                checked[belted] += 1
    assert min(checked.values()) > 100


@pytest.mark.parametrize("rules", ODD_RULES, ids=str)
def test_plays_legally_under_any_rules(choose, rules):
    game = play_out(Belt(limit=24, **rules), choose, choose)
    assert game.outcome.reason in ("limit", "no-action")


def test_closes_a_belt_takes_the_last_enemy_and_leaves_nothing_to_take(choose):
    game = set_up([*BELT[:2], "2,8"], ["5,5"], pieces=5)
    game.play(choose(game, Random(0)))
    assert game.outcome == ("B+", "no-action")


def test_lifts_its_own_loose_piece_to_close_a_belt(choose):
    game = set_up([*BELT, "3.7,3.7"], ["5,5", "8,2"], pieces=7)
    game.play("off>off")
    game.play("2,8")
    assert "5,5" not in game.belted
    game.play(choose(game, Random(0)))
    assert game.score() == (5, 2)


def test_saves_its_belted_piece(choose):
    game = set_up(["5,5"], BELT)
    game.play(choose(game, Random(0)))
    assert not set(game.pieces("black")) & set(game.belted)


@pytest.mark.parametrize("weaker", [blindly, greedy.choose])
def test_finishes_off_the_weaker_bots_with_either_colour(choose, weaker):
    assert play_out(Belt(size=8, limit=400), choose, weaker).outcome == ("B+", "no-action")
    assert play_out(Belt(size=8, limit=400), weaker, choose).outcome == ("W+", "no-action")


def test_a_seed_reproduces_the_game_whatever_is_remembered(choose):
    regions.closing_places.cache_clear()
    regions.breaking_places.cache_clear()
    first, other, again = (
        play_out(Belt(size=6, limit=16), choose, choose, seed).history for seed in (1, 2, 1)
    )
    assert first == again != other


def test_stops_with_a_legal_turn_whenever_time_runs_out(monkeypatch):
    searcher, game = Search(), crowded(0)
    for seconds in (0, *range(1, 400, 19)):
        clock = count()  # a second passes at each look
        for module in (search, planner):
            monkeypatch.setattr(module, "perf_counter", clock.__next__)
        assert game.is_legal(searcher.choose(game, Random(0), seconds))
        assert next(clock) <= seconds + 3

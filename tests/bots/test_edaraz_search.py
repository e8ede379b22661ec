"""The search has no clock here, so every test gives the same moves on any machine."""

from itertools import pairwise
from random import Random

import pytest

pytest.importorskip("numba")

from tests.games.playing import played, played_at_random, refusal
from touchline_bots.samples.edaraz import greedy
from touchline_bots.samples.edaraz import tree as tree_module
from touchline_bots.samples.edaraz.search import Search
from touchline_bots.samples.edaraz.tree import Tree


@pytest.fixture
def search():
    return Search()


def play_itself(search, description, seconds=None, seed=1):
    game, random = played(description), Random(seed)
    while not game.outcome:
        game.play(search.choose(game, random, seconds))
    return game


def test_it_beats_greedy(search):
    random = Random(1)
    for colour in ["black", "white"] * 2:
        game = played("edaraz size=4 komi=2 limit=370")
        while not game.outcome:
            ours = game.to_move == colour
            game.play(search.choose(game, random, None) if ours else greedy.choose(game, random))
        assert game.outcome.winner == colour


def test_a_seed_repeats_a_game_whatever_came_before(search):
    first = play_itself(search, "edaraz size=3 pie=on")
    play_itself(search, "edaraz size=2")
    assert play_itself(search, "edaraz size=3 pie=on").history == first.history


@pytest.mark.parametrize(
    "rules",
    ["size=2", "size=4 pie=on", "size=3 handicap=6", "size=4 lifeline=before", "size=13 limit=9"],
)
def test_with_no_time_it_still_finishes_a_legal_game(search, rules):
    assert play_itself(search, f"edaraz {rules}", 0).outcome.reason in ("no-action", "limit")


def test_it_takes_the_last_turn_by_the_count(search):
    decisive = 0
    for seed in range(20):
        game = played_at_random("edaraz size=3 komi=1 limit=9", 8, seed)
        game.play("propose")  # So that what is left is to act.
        game.play("decline")
        winners = {}
        for move in game.legal_moves():
            game.play(move)
            winners[move] = game.outcome.winner
            game.undo()
        if len(set(winners.values())) == 2:
            decisive += 1
            assert winners[search.choose(game, Random(1), None)] == "black"
    assert decisive >= 3


def test_it_takes_the_better_side(search):
    assert search.choose(played("edaraz size=3 pie=on", "komi:0"), Random(1), None) == "side:black"
    assert search.choose(played("edaraz size=3 pie=on", "komi:15"), Random(1), None) == "side:white"


def test_its_offer_follows_the_rules_in_force(search):
    assert search.choose(played("edaraz size=3 pie=on"), Random(1), None) in {
        f"komi:{komi}" for komi in range(1, 6)
    }
    # One stone owns the other 18 cells.
    assert search.choose(played("edaraz size=3 pie=on limit=1"), Random(1), None) == "komi:18"


def test_it_agrees_with_itself_on_a_settled_end(search):
    games = [play_itself(search, "edaraz size=4", seed=seed) for seed in range(3)]
    agreed = [game for game in games if game.outcome.reason == "agreed"]
    assert agreed  # a close race is played out
    assert all(game.history[-2] == f"{game.outcome.winner} propose" for game in agreed)


def test_it_accepts_a_count_that_it_wins(search):
    assert search.choose(played("edaraz size=3", "c3 propose"), Random(1), None) == "accept"


def test_it_declines_while_it_has_hope(search):
    game = played("edaraz size=4 komi=1", "d4 b2 f6 propose")
    assert game.score() == (0.5, 1)
    assert search.choose(game, Random(1), None) == "decline"


def proposals_when_always_refused(search):
    game, random, turns = played("edaraz size=4 komi=37"), Random(1), []
    while not game.outcome:
        if game.play(search.choose(game, random, None)) == "propose":
            game.play("decline")
            turns.append(game.turn)
    return turns


def test_it_does_not_pester(search):
    turns = proposals_when_always_refused(search)
    assert turns
    assert all(later - earlier > 10 for earlier, later in pairwise(turns))


def test_the_referee_keeps_a_repetition_out_of_the_tree():
    tree, repetitions = Tree(), 0
    for seed in range(300):
        game, random = played("edaraz size=2 lifeline=before limit=60"), Random(seed)
        while not game.outcome:
            if any(refusal(game.copy(), cell) == "repetition" for cell in game.cells):
                repetitions += 1
                tree.move_to(game)
                tree.grow(50, random)
                assert game.is_legal(tree.best()[0])
            game.play(random.choice(game.legal_moves()))
    assert repetitions


def grown_and_followed(game):
    tree, random = Tree(), Random(1)
    for _ in range(2):
        tree.move_to(game)
        tree.grow(2000, random)
        game.play(tree.best()[0])
    return tree


def test_the_tree_is_kept_along_the_game():
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    game.play("propose")
    game.play("decline")
    tree.move_to(game)
    assert tree.playouts > 100


@pytest.mark.parametrize("rules", ["size=4", "size=3 komi=1"])
def test_the_tree_is_dropped_under_other_rules(rules):
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    tree.move_to(played(f"edaraz {rules}", " ".join(entry.split()[1] for entry in game.history)))
    assert tree.playouts == 0


def test_the_tree_is_dropped_after_an_undo():
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    game.undo()
    game.undo()
    tree.move_to(game)
    assert tree.playouts == 0


def test_a_full_tree_goes_on_searching(monkeypatch):
    monkeypatch.setattr(tree_module, "_CAPACITY", 1000)
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    assert tree.playouts > 2000

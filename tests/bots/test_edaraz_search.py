"""The search has no clock here, so every test gives the same moves on any machine."""

from itertools import pairwise
from random import Random

import pytest

pytest.importorskip("numba")

from tests.games.playing import played, played_at_random, refusal
from touchline_bots.samples.edaraz import greedy
from touchline_bots.samples.edaraz import tree as tree_module
from touchline_bots.samples.edaraz.network import trained_network
from touchline_bots.samples.edaraz.search import Search
from touchline_bots.samples.edaraz.tree import Tree
from touchline_bots.samples.thinking import Effort, Style

pytestmark = pytest.mark.timeout(600)  # Any of them may be the one that waits for the compiler.

# Black is far ahead. But after m12, among others, q15 takes 24 stones that the network calls safe.
AMBUSH = """
h4 i7 l15 g9 d7 p11 e9 k7 g2 k14 l14 g1 h2 a4 k13 e4 b3 c4 e6 j9 f5 i12 b6 f4 g5 h5 g4 e11 f11 h1 i2
n10 c2 o8 j11 f13 h15 e7 d6 f6 e5 h8 k10 d8 e8 h13 g13 g10 c10 h11 f12 f10 e10 q17 k9 k16 i16 k15 j7
j13 l16 l17 g14 m17 n16 k8 j8 i5 j6 j5 k6 k5 l6 n17 p15 o17 o16 l5 m6 p17 p9 h6 p12 m5 n6 q12 j3 i8
l4 q13 p13 p10 q10 p8 o9 n8 q14 n9 j16 q16 k4 o10 n11 o7 k17 f7 m10 q9 j10 h3 i4 o13
"""


@pytest.fixture(scope="module")
def think():
    search = Search()

    def think(game, random=None, playouts=200, **effort):
        return search.choose(game, random or Random(1), Effort(playouts, **effort), Style())

    return think


def play_itself(think, description, seed=1, **effort):
    game, random = played(description), Random(seed)
    while not game.outcome:
        game.play(think(game, random, **effort).move)
    return game


def test_it_beats_greedy(think):
    random = Random(1)
    for colour in ["black", "white"] * 2:
        game = played("edaraz size=4 komi=2 limit=370")
        while not game.outcome:
            ours = game.to_move == colour
            game.play(think(game, random).move if ours else greedy.choose(game, random))
        assert game.outcome.winner == colour


def test_a_seed_repeats_a_game_whatever_came_before(think):
    first = play_itself(think, "edaraz size=3 pie=on")
    play_itself(think, "edaraz size=2")
    assert play_itself(think, "edaraz size=3 pie=on").history == first.history


def test_seeds_give_games_that_differ_by_more_than_a_mirror(think):
    games = [play_itself(think, "edaraz size=5 limit=30", seed, playouts=40) for seed in range(8)]
    assert len({game.position_key() for game in games}) >= 6


@pytest.mark.parametrize(
    "rules",
    ["size=2", "size=4 pie=on", "size=3 handicap=6", "size=4 lifeline=before", "size=13 limit=9"],
)
def test_with_no_time_it_still_finishes_a_legal_game(think, rules):
    assert play_itself(think, f"edaraz {rules}", seconds=0).outcome.reason in ("no-action", "limit")


def test_it_takes_the_last_turn_by_the_count(think):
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
            assert winners[think(game).move] == "black"
    assert decisive >= 3


def test_it_takes_the_better_side(think):
    assert think(played("edaraz size=3 pie=on", "komi:0")).move == "side:black"
    assert think(played("edaraz size=3 pie=on", "komi:15")).move == "side:white"


def test_its_offer_follows_the_rules_in_force(think):
    assert think(played("edaraz size=3 pie=on")).move in {f"komi:{komi}" for komi in range(1, 6)}
    # One stone owns the other 18 cells.
    assert think(played("edaraz size=3 pie=on limit=1")).move == "komi:18"


def test_it_agrees_with_itself_on_a_settled_end(think):
    games = [play_itself(think, "edaraz size=4", seed=seed) for seed in range(3)]
    agreed = [game for game in games if game.outcome.reason == "agreed"]
    assert agreed  # a close race is played out
    assert all(game.history[-2] == f"{game.outcome.winner} propose" for game in agreed)


def test_it_accepts_a_count_that_it_wins(think):
    assert think(played("edaraz size=3", "c3 propose")).move == "accept"


def test_it_declines_while_it_has_hope(think):
    game = played("edaraz size=4 komi=1", "d4 b2 f6 propose")
    assert game.score() == (0.5, 1)
    assert think(game).move == "decline"


def proposals_when_always_refused(think):
    game, random, turns = played("edaraz size=4 komi=37"), Random(1), []
    while not game.outcome:
        if game.play(think(game, random).move) == "propose":
            game.play("decline")
            turns.append(game.turn)
    return turns


def test_it_does_not_pester(think):
    turns = proposals_when_always_refused(think)
    assert turns
    assert all(later - earlier > 10 for earlier, later in pairwise(turns))


def test_the_referee_keeps_a_repetition_out_of_the_tree():
    tree, repetitions = Tree(trained_network()), 0
    for seed in range(300):
        game, random = played("edaraz size=2 lifeline=before limit=60"), Random(seed)
        while not game.outcome:
            if any(refusal(game.copy(), cell) == "repetition" for cell in game.cells):
                repetitions += 1
                tree.move_to(game, Style())
                tree.grow(50, Style())
                assert game.is_legal(tree.line(tree.best())[0])
            game.play(random.choice(game.legal_moves()))
    assert repetitions


def grown_and_followed(game):
    tree = Tree(trained_network())
    for _ in range(2):
        tree.move_to(game, Style())
        tree.grow(2000, Style())
        game.play(tree.line(tree.best())[0])
    return tree


def test_the_tree_is_kept_along_the_game():
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    game.play("propose")
    game.play("decline")
    tree.move_to(game, Style())
    assert tree.root["visits"] > 100


@pytest.mark.parametrize("rules", ["size=4", "size=3 komi=1"])
def test_the_tree_is_dropped_under_other_rules(rules):
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    moves = " ".join(entry.split()[1] for entry in game.history)
    tree.move_to(played(f"edaraz {rules}", moves), Style())
    assert tree.root["visits"] == 1


def test_the_tree_is_dropped_after_an_undo():
    game = played("edaraz size=3")
    tree = grown_and_followed(game)
    game.undo()
    game.undo()
    tree.move_to(game, Style())
    assert tree.root["visits"] == 1


def test_a_full_tree_ends_the_search(monkeypatch):
    monkeypatch.setattr(tree_module, "_CAPACITY", 2000)
    game, effort = played("edaraz size=5"), Effort(playouts=10**9)
    assert game.is_legal(Search().choose(game, Random(1), effort, Style()).move)
    assert effort.done < 2000


@pytest.mark.parametrize("komi", range(8))
def test_it_wins_size_2_with_the_side_that_can(think, komi):
    game = play_itself(think, f"edaraz size=2 komi={komi}")
    assert game.outcome.winner == ("black" if komi <= 5 else "white")


@pytest.mark.parametrize("reply", ["a1", "b1", "b2"])  # and their mirrors and rotations
def test_it_wins_size_3_with_c3(think, reply):
    game = played("edaraz size=3", f"c3 {reply}")
    while not game.outcome:
        game.play(think(game).move)
    assert game.outcome.winner == "black"


@pytest.mark.parametrize("moves", ["", "d4"])
def test_it_reports_for_the_player_who_moves(think, moves):
    game = played("edaraz size=4 komi=30", moves)
    choice = think(game)
    assert (choice.win > 0.9, choice.lead > 10) == (bool(moves), bool(moves))
    assert (choice.win < 0.1, choice.lead < -10) == (not moves, not moves)
    assert choice.pv[0] == choice.move
    for move in choice.pv:
        game.play(move)


def test_it_keeps_its_releases_for_the_end(think):
    game = play_itself(think, "edaraz size=4 komi=6")
    assert "white release" not in game.history[:12]


@pytest.mark.parametrize("seed", range(5))
def test_it_sees_a_capture_that_the_network_overlooks(think, seed):
    def most_taken_after(move):
        replies = played("edaraz", f"{AMBUSH} {move}").legal_moves()
        return max(len(played("edaraz", f"{AMBUSH} {move} {reply}").captured) for reply in replies)

    assert most_taken_after("m12") == 24
    assert most_taken_after(think(played("edaraz", AMBUSH), Random(seed), playouts=40).move) < 10

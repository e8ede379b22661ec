import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.edaraz.model import Model, dead, name, neighbours
from tests.games.lockstep import Lockstep
from tests.games.playing import played_at_random
from touchline.games import new_game

ODD_MOVES = (
    *("release", "propose", "propose", "accept", "decline", "resign", "a0", "z9", "e1"),
    *("komi:-1", "komi:2", "komi:999", "side:black"),
)


@st.composite
def options(draw):
    size = draw(st.integers(2, 4))
    balance = draw(st.sampled_from(["none", "komi", "pie", "handicap", "komi handicap"]))
    return {
        "size": size,
        "komi": draw(st.integers(1, 7)) if "komi" in balance else 0,
        "pie": "on" if balance == "pie" else "off",
        "handicap": draw(st.integers(1, 2 * size)) if "handicap" in balance else 0,
        "lifeline": draw(st.sampled_from(["placed", "before"])),
        "limit": draw(st.just(0) | st.integers(1, 40)),
    }


def wander(rules, rng, steps):
    """Play well, play badly and undo, and return how often each reason code came up."""
    game = new_game("edaraz", **rules)
    both, codes = Lockstep(game, Model.start(dict(game.rules))), Counter()
    for _ in range(steps):
        roll = rng.random()
        if roll < 0.08 or (game.outcome and roll < 0.7):
            both.undo()
        elif roll < 0.18 or game.outcome:
            codes[both.play(rng.choice(ODD_MOVES))] += 1
        elif roll < 0.4:
            codes[both.play(rng.choice(game.cells))] += 1
        else:
            assert both.play(rng.choice(both.state["legal"])) is None
    while game.history:
        both.undo()
    return codes


@settings(max_examples=settings().max_examples // 2)
@given(options(), st.integers(0, 2**32))
def test_every_option(rules, seed):
    wander(rules, random.Random(seed), 20 * rules["size"])


def test_tiny_boards_bring_up_the_rare_refusals():
    rng, codes = random.Random(1), Counter()
    for _ in range(40):
        codes += wander({"size": 2, "lifeline": "before"}, rng, 150)
    assert codes.keys() >= {"no-lifeline", "suicide", "repetition", "prison-empty", "game-over"}


def model_of(game):
    """The position without its past."""
    cells = {name(cell): cell for cell in neighbours(game.size)}
    board = {cells[at]: colour for colour in ("black", "white") for at in game.stones(colour)}
    return Model(game.rules, "play", game.to_move, "black", 0, game.prison, board)


def test_long_lines_of_sight_on_large_boards():
    for size in range(5, 14):
        for moves in (3, 3 * size):
            game = played_at_random(f"edaraz size={size}", moves, seed=size)
            assert game.legal_moves() == model_of(game).actions()


def test_a_full_size_game_never_leaves_a_dead_stone():
    game = played_at_random("edaraz", 2000)
    assert game.outcome.reason == "no-action"
    while game.history:
        game.undo()
        board = model_of(game).board
        assert not dead(9, board, "black") | dead(9, board, "white")


def test_every_stone_has_a_clear_lifeline():
    for seed in range(20):
        game = played_at_random("edaraz size=4", 25, seed)
        for colour in ("black", "white"):
            ends = set(game.stones(colour)) | set(game.edge_cells)
            filled = set(game.stones("black") + game.stones("white"))
            for stone in game.stones(colour):
                lines = game.lifelines(stone)
                assert lines
                assert all(line[-1] in ends and filled.isdisjoint(line[:-1]) for line in lines)

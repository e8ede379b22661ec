"""Positions and whole games for the tests of Belt's strategies."""

from itertools import zip_longest
from random import Random

from touchline.games import Belt

# The least and the most of everything, and boards that jam before the supply runs out.
ODD_RULES = [
    {"size": 4, "pieces": 1},
    {"size": 4, "pieces": 2, "recolor": "off"},
    {"size": 4, "pieces": 700},
    {"size": 4, "pieces": 700, "recolor": "off"},
    {"size": 7},
    {"size": 7, "recolor": "off"},
    {"size": 40, "pieces": 700},
]

# Three pieces in range of each other and of 5,5. Any two leave room for a third to close the belt.
BELT = ["6,5", "5,6", "6,6"]


def set_up(black, white, **rules):
    """A game with these pieces on the board, and Black to move."""
    game = Belt(**{"size": 10, **rules})
    for pair in zip_longest(black, white, fillvalue="off>off"):
        for move in pair:
            game.play(move)
    return game


def blindly(game, random):
    return random.choice(game.legal_moves())


def play_out(game, black, white, seed=0):
    """Finish the game, which refuses any illegal turn. A strategy must leave it as it was."""
    random = Random(seed)
    while game.to_move:
        before = game.history.copy()
        move = (black if game.to_move == "black" else white)(game, random)
        assert game.history == before
        game.play(move)
    return game

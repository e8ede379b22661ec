"""Short ways to bring a game to a position."""

import random

from touchline.games import IllegalMove, new_game


def played(description, moves=""):
    game = new_game(description)
    for move in moves.split():
        game.play(move)
    return game


def played_at_random(description, moves, seed=0):
    game, rng = new_game(description), random.Random(seed)
    while not game.outcome and len(game.history) < moves:
        game.play(rng.choice(game.legal_moves()))
    return game


def refusal(game, move, who=None):
    """Play the move. Returns the code with which it was refused, or None if it was made."""
    try:
        game.play(move, who)
    except IllegalMove as error:
        return error.code
    return None

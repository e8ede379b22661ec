"""Look one move ahead, and take whatever leaves the best count."""

from math import inf
from random import Random

from touchline.games import Edaraz


def choose(game: Edaraz, random: Random) -> str:
    """The move that gains most. It never proposes the end, but accepts one that it wins."""
    if game.phase == "answer":
        return "accept" if _lead_after(game, "accept") > 0 else "decline"
    if decision := game.default_decision():
        return decision
    moves = game.legal_moves()
    random.shuffle(moves)
    edge = set(game.edge_cells)
    # An empty edge cell is a lifeline, so among equal moves it is filled last.
    return max(moves, key=lambda move: (_lead_after(game, move), move not in edge))


def _lead_after(game: Edaraz, move: str) -> float:
    mover = game.to_move
    game.play(move)
    black, white = game.score()
    outcome = game.outcome
    game.undo()
    if outcome:
        return inf if outcome.winner == mover else -inf
    return black - white if mover == "black" else white - black

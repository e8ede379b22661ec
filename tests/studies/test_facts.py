"""What the rule books call proved, proved with the referee's own rules."""

import pytest

from touchline.games import Edaraz


def can_force_a_win(game, colour, turns):
    if game.outcome or not turns:
        return bool(game.outcome) and game.outcome.winner == colour

    def wins_after(move):
        game.play(move)
        wins = can_force_a_win(game, colour, turns - 1)
        game.undo()
        return wins

    return (any if game.to_move == colour else all)(map(wins_after, game.legal_moves()))


@pytest.mark.parametrize("komi", range(8))
def test_edaraz_of_size_2_is_solved(komi):
    # Every other first move is a rotation of a1.
    for first, winner in ("b2", "black" if komi <= 5 else "white"), ("a1", "white"):
        game = Edaraz(size=2, komi=komi)
        game.play(first)
        assert can_force_a_win(game, winner, turns=16 if first == "b2" else 6)

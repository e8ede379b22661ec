"""The opponent in a check. It plays to exercise the bot's board, not to win."""

import re
from random import Random

from touchline.games import Game, opponent

_CANDIDATES = 12
_LEFT_TO_PLAY = 4


def column(move: str) -> str:
    """The letter of a cell like `e5`; empty for any other move."""
    return move[0].lower() if re.fullmatch(r"[A-Za-z][0-9]{1,2}", move) else ""


class Opponent:
    """The same game gets the same moves, so that a failure can be seen again."""

    def __init__(self, wish: str | None, seed: int = 0) -> None:
        self._wish = wish
        self._random = Random(seed)
        self._moves = 0

    def choose(self, game: Game) -> str:
        legal = game.legal_moves()
        if game.first is None:
            return self._random.choice(legal[:_CANDIDATES])
        if decision := game.default_decision():
            return decision
        self._moves += 1
        # First a corner, which any board has. Second the column i, which Go programs skip.
        if self._moves == 1:
            return legal[0]
        if self._wish and game.is_legal(self._wish):
            wish, self._wish = self._wish, None
            return wish
        if self._moves == 2 and (cells := [move for move in legal if column(move) == "i"]):
            return cells[0]
        candidates = self._random.sample(legal, min(len(legal), _CANDIDATES))
        return min(candidates, key=lambda move: _survivors(game, move))


def open_with_captures(game: Game) -> bool:
    """Play both sides until each holds a place that was the other's, or the game is nearly over.

    A bot may dodge captures in its own games, but it cannot follow this without applying them.
    Returns whether both have captured.
    """
    both_sides = Opponent(None)
    held: dict[str, set[str]] = {"black": set(), "white": set()}
    conquerors: set[str] = set()
    while (mover := game.to_move) and len(conquerors) < 2:
        game.play(both_sides.choose(game))
        places = set(game.occupied(mover))
        held[mover] |= places
        if places & held[opponent(mover)]:
            conquerors.add(mover)
    for _ in range(min(_LEFT_TO_PLAY, len(game.moves)) if game.outcome else 0):
        game.undo()
    return len(conquerors) == 2


def _survivors(game: Game, move: str) -> int:
    """How many enemy pieces a move leaves on the board."""
    assert game.to_move
    enemy = opponent(game.to_move)
    game.play(move)
    count = len(game.occupied(enemy))
    game.undo()
    return count

"""Any position of a game, from its moves."""

import threading
from collections.abc import Sequence

from touchline.games import Game, Move, Outcome, new_game


class Positions:
    """Winds one game back and forth, so that a step costs one move. `moves` may grow."""

    def __init__(self, description: str, moves: Sequence[str]) -> None:
        self._description = description
        self._moves = moves
        self._game: Game | None = None
        self._lock = threading.Lock()

    def at(self, count: int, outcome: Outcome | None = None) -> Game:
        """A copy of the game after `count` moves, ended by `outcome` if they did not end it."""
        with self._lock:
            game = self._game = self._game or new_game(self._description)
            while len(game.history) > count:
                game.undo()
            for entry in self._moves[len(game.history) : count]:
                who, move = Move.parse(entry)
                game.play(move, who)
            position = game.copy()
        if outcome and not position.outcome:
            position.adjudicate(outcome)
        return position

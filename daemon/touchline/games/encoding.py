"""A game as a learner sees it: an array, and numbered actions. Importing this imports numpy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from .errors import IllegalMove
from .options import Rules
from .players import COLOURS

Array = NDArray[np.float32]
Mask = NDArray[np.int8]


class Encoded(Protocol):
    """What the encodings here read of a game."""

    rules: Rules
    turn: int

    def occupied(self, colour: str) -> list[str]: ...
    def legal_moves(self) -> list[str]: ...


class Encoding(ABC):
    """Follows one game, and turns actions into its moves. A move may take several actions."""

    actions: int
    """How many there are. They are numbered from 0."""
    shape: tuple[int, ...]
    """Of an observation, whose values run from 0 to 1."""

    @abstractmethod
    def observe(self, colour: str) -> Array:
        """The position from this colour's side, as a new array."""

    @abstractmethod
    def mask(self) -> Mask:
        """A new array with 1 for each action that the player to move may take, and otherwise 0."""

    @abstractmethod
    def act(self, action: int) -> str | None:
        """Take an action. Returns the move that it completes, for the caller to play, or None."""

    def refuse(self, action: object) -> NoReturn:
        raise IllegalMove("masked", f"the mask does not allow the action {action}")


class ListedMoves(Encoding):
    """For a game whose moves are known from the start, and are mostly the names of its places.

    Each move is an action, and has a row in the observation: whether the place of that name holds
    the observer's piece, whether it holds the opponent's, and whether the observer is Black.
    """

    def __init__(self, game: Encoded, moves: Sequence[str]) -> None:
        self._game = game
        self._moves = list(moves)
        self._numbers = {move: number for number, move in enumerate(moves)}
        self.actions = len(moves)
        self.shape = (len(moves), 3)

    def observe(self, colour: str) -> Array:
        observation = np.zeros(self.shape, np.float32)
        for owner in COLOURS:
            rows = [self._numbers[place] for place in self._game.occupied(owner)]
            observation[rows, int(owner != colour)] = 1
        observation[:, 2] = colour == "black"
        return observation

    def mask(self) -> Mask:
        mask = np.zeros(self.actions, np.int8)
        mask[[self._numbers[move] for move in self._game.legal_moves()]] = 1
        return mask

    def act(self, action: int) -> str:
        return self._moves[action]


def progress(game: Encoded) -> float:
    """How much of the turn limit is used; 0 without one."""
    limit = int(game.rules["limit"])
    return game.turn / limit if limit else 0.0

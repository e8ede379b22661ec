"""Belt's `greedy`: gain what can be gained in this turn, with no thought for the next."""

from collections.abc import Iterator
from random import Random

from touchline.games import Belt, opponent
from touchline.games.belt.board import Board
from touchline.games.belt.geometry import RANGE, Point, on_board
from touchline.games.belt.notation import Relocation

from .turns import random_places, read_board, write_turn

_TRIES = 40
"""How many random points it looks at for one that closes a belt."""


def choose(game: Belt, random: Random) -> str:
    """Take belted enemies, or close a belt and take that piece, or bring in new pieces."""
    assert game.to_move
    turn = _Turn(game, game.to_move, random)
    first = turn.take() or turn.close() or turn.add()
    if not first:
        return random.choice(game.legal_moves())
    second = turn.take() or turn.add()
    return write_turn([first, second] if second else [first])


class _Turn:
    """Each method makes one kind of relocation on a private board, or returns None if it can't."""

    def __init__(self, game: Belt, mover: str, random: Random) -> None:
        self._board = read_board(game)
        self._supply = game.supply
        self._recolor = game.rules["recolor"] == "on"
        self._mover = mover
        self._enemies = self._board.pieces(opponent(mover))
        self._random = random

    def take(self) -> Relocation | None:
        prey = list(filter(self._board.is_belted, self._enemies))
        if not prey:
            return None
        piece = self._random.choice(prey)
        self._enemies.remove(piece)
        return self._relocate(piece, piece if self._recolor else None)

    def add(self) -> Relocation | None:
        if self._supply and (place := next(random_places(self._board, self._random), None)):
            return self._relocate(None, place)
        return None

    def close(self) -> Relocation | None:
        """Put a piece where it belts an enemy: a new piece if there is one, else a distant one."""
        board = self._board
        for enemy, place in self._places_beside_enemies():
            if _closes_belt(board, place, enemy):
                if self._supply:
                    return self._relocate(None, place)
                around = board.neighbours(enemy)
                if spare := [piece for piece in board.pieces(self._mover) if piece not in around]:
                    return self._relocate(self._random.choice(spare), place)
        return None

    def _places_beside_enemies(self) -> Iterator[tuple[Point, Point]]:
        for _ in range(_TRIES if self._enemies else 0):
            x, y = enemy = self._random.choice(self._enemies)
            place = x + self._random.randint(-RANGE, RANGE), y + self._random.randint(-RANGE, RANGE)
            if on_board(place, self._board.size) and not self._board.obstacle(place):
                yield enemy, place

    def _relocate(self, source: Point | None, target: Point | None) -> Relocation:
        if source:
            self._board.lift(source)
        if target:
            self._board.put(target, self._mover)
        self._supply += (target is None) - (source is None)
        return source, target


def _closes_belt(board: Board, place: Point, enemy: Point) -> bool:
    board.put(place, board.colours[enemy])  # belts ignore colour
    closed = board.is_belted(enemy)
    board.lift(place)
    return closed

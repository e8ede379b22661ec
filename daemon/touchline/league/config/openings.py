"""The first turns of a pair of games: from a file, or at random."""

import os
import re
from pathlib import Path
from random import Random
from typing import Self

from msgspec import Struct

from touchline.errors import UserError
from touchline.games import GameError, new_game
from touchline_protocol.messages import shorten

from .files import read_lines

_LONGEST_RANDOM = 200
_TRIES = 20

Opening = tuple[str, ...]


class Openings(Struct, frozen=True):
    game: str
    random_turns: int = 0
    book: tuple[Opening, ...] = ()

    @classmethod
    def parse(cls, text: str, game: str, folder: Path) -> Self:
        """Read `random:N` or a file. Raises ValueError, or UserError for the file's content."""
        start = new_game(game)
        if not start.takes_openings:
            raise ValueError("openings go with neither a pie nor a handicap")
        kind, colon, turns = (part.strip() for part in text.lower().partition(":"))
        if kind != "random" or not colon:
            if not os.path.exists(folder / text):  # noqa: PTH110 - never raises
                raise ValueError(f"there is no file '{shorten(text, 200)}'; name one, or random:N")
            return cls(game, book=_read_book(folder / text, game))
        if not re.fullmatch("[0-9]{1,3}", turns) or int(turns) > _LONGEST_RANDOM:
            raise ValueError(f"random:N takes 0 to {_LONGEST_RANDOM} turns")
        if 0 < int(start.rules["limit"]) <= int(turns):
            raise ValueError(f"{turns} turns would reach the game's limit: use shorter openings")
        return cls(game, int(turns))

    def choose(self, round: int, seed: int) -> Opening:
        """The opening of every meeting in a round."""
        if self.book:
            return self.book[(round - 1) % len(self.book)]
        random = Random(f"{seed} {round}")
        for _ in range(_TRIES):
            game, moves = new_game(self.game), list[str]()
            while not game.outcome and game.turn < self.random_turns:
                moves.append(game.play(random.choice(game.legal_moves())))
            if not game.outcome:
                return tuple(moves)
        raise UserError(f"random games end within {self.random_turns} turns: use shorter openings")


def _read_book(path: Path, description: str) -> tuple[Opening, ...]:
    book = []
    for number, line in enumerate(read_lines(path), 1):
        game, moves = new_game(description), []
        for word in re.sub(r"\s*([;>])\s*", r"\1", line.partition("#")[0]).split():
            place = f"{path}:{number}: '{shorten(word, 40)}'"
            try:
                moves.append(game.play(word))
            except GameError as error:
                raise UserError(f"{place} cannot be played: {error}") from None
            if game.outcome or not game.is_plain(moves[-1]):
                raise UserError(f"{place} ends the game or offers to, which an opening may not")
        if moves:
            book.append(tuple(moves))
    if not book:
        raise UserError(f"{path} holds no opening")
    return tuple(book)

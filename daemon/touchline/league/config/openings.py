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

from . import values
from .files import read_lines

_LONGEST_RANDOM = 200
_TRIES = 20
_CHECKED_AT_ONCE = 500  # Lines of a book. Later ones are checked when their round comes.

Opening = tuple[str, ...]


class Openings(Struct, frozen=True):
    game: str
    random_turns: int = 0
    source: str = ""
    lines: tuple[tuple[int, str], ...] = ()
    """The lines of the file `source` that hold an opening, each with its number."""

    def __str__(self) -> str:
        return Path(self.source).name or f"random:{self.random_turns}"

    @classmethod
    def parse(cls, text: str, game: str, folder: Path) -> Self:
        """Read `random:N` or a file. Raises ValueError, or UserError for the file's content."""
        _require_openings(game)
        kind, colon, turns = (part.strip() for part in text.lower().partition(":"))
        if kind != "random" or not colon:
            if not os.path.exists(path := values.path(text, folder)):  # noqa: PTH110 - never raises
                raise ValueError(f"there is no file '{shorten(text, 200)}'; name one, or random:N")
            return cls._read_book(path, game)
        if not re.fullmatch("[0-9]{1,3}", turns):
            raise ValueError(f"random:N takes 0 to {_LONGEST_RANDOM} turns")
        return cls.at_random(int(turns), game)

    @classmethod
    def at_random(cls, turns: int, game: str) -> Self:
        """Raises ValueError."""
        _require_openings(game)
        if turns > _LONGEST_RANDOM:
            raise ValueError(f"a random opening takes 0 to {_LONGEST_RANDOM} turns")
        if 0 < int(new_game(game).rules["limit"]) <= turns:
            raise ValueError(f"{turns} turns would reach the game's limit: use shorter openings")
        return cls(game, turns)

    def choose(self, round: int, seed: int) -> Opening:
        """The opening of every meeting in a round. Raises UserError."""
        if self.lines:
            return self._play(*self.lines[(round - 1) % len(self.lines)])
        random = Random(f"{seed} {round}")
        for _ in range(_TRIES):
            game, moves = new_game(self.game), list[str]()
            while not game.outcome and game.turn < self.random_turns:
                moves.append(game.play(random.choice(game.legal_moves())))
            if not game.outcome:
                return tuple(moves)
        raise UserError(f"random games end within {self.random_turns} turns: use shorter openings")

    @classmethod
    def _read_book(cls, path: Path, game: str) -> Self:
        numbered = enumerate((line.partition("#")[0].strip() for line in read_lines(path)), 1)
        book = cls(game, source=str(path), lines=tuple(line for line in numbered if line[1]))
        if not book.lines:
            raise UserError(f"{path} holds no opening")
        for line in book.lines[:_CHECKED_AT_ONCE]:
            book._play(*line)
        return book

    def _play(self, number: int, line: str) -> Opening:
        game, moves = new_game(self.game), []
        for word in re.sub(r"\s*([;>])\s*", r"\1", line).split():
            place = f"{self.source}:{number}: '{shorten(word, 40)}'"
            try:
                moves.append(game.play(word))
            except GameError as error:
                raise UserError(f"{place} cannot be played: {error}") from None
            if game.outcome or not game.is_plain(moves[-1]):
                raise UserError(f"{place} ends the game or offers to, which an opening may not")
        return tuple(moves)


def _require_openings(game: str) -> None:
    if not new_game(game).takes_openings:
        raise ValueError("openings go with neither a pie nor a handicap")

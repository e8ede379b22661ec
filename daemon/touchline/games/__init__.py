"""The rules of the games, with no I/O.

>>> game = new_game("edaraz", size=3)
>>> game.play("C3")
'c3'
>>> game.to_move, game.score()
('white', (18.5, 0.0))
"""

from .belt import Belt
from .edaraz import Edaraz
from .errors import (
    BadOption,
    CannotUndo,
    GameError,
    IllegalMove,
    MalformedMove,
    UnknownGame,
    quote,
    suggest,
)
from .game import Game
from .options import parse_description
from .outcome import Outcome
from .players import opponent, parse_who

__all__ = [
    "DEFAULT_GAME",
    "GAMES",
    "BadOption",
    "Belt",
    "CannotUndo",
    "Edaraz",
    "Game",
    "GameError",
    "IllegalMove",
    "MalformedMove",
    "Outcome",
    "UnknownGame",
    "new_game",
    "opponent",
    "parse_description",
    "parse_who",
]

GAMES: dict[str, type[Game]] = {Belt.name: Belt, Edaraz.name: Edaraz}
DEFAULT_GAME = "edaraz"


def new_game(description: str = DEFAULT_GAME, /, **options: int | str) -> Game:
    """Start a game: `new_game("belt size=9")` or `new_game("belt", size=9)`.

    A keyword overrides the description, and an option that neither names takes its default.
    """
    name, described = parse_description(description)
    if name not in GAMES:
        raise UnknownGame(f"there is no game {quote(name)}; {suggest(name, sorted(GAMES))}")
    return GAMES[name](**{**described, **options})

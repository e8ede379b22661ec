"""The rules of the games, with no I/O.

>>> game = new_game("edaraz", size=3)
>>> game.play("C3")
'c3'
>>> game.to_move, game.score()
('white', (18.5, 0.0))
"""

from typing import TYPE_CHECKING

from .errors import BadOption, CannotUndo, GameError, IllegalMove, MalformedMove, UnknownGame
from .game import Game
from .move import Move
from .options import Options, Variation, parse_description
from .outcome import Outcome
from .players import opponent, parse_who
from .registry import Registry

if TYPE_CHECKING:
    from .belt import Belt
    from .edaraz import Edaraz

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
    "Move",
    "Options",
    "Outcome",
    "UnknownGame",
    "Variation",
    "new_game",
    "opponent",
    "parse_description",
    "parse_who",
]

GAMES = Registry()
DEFAULT_GAME = "edaraz"


def new_game(description: str = DEFAULT_GAME, /, **options: int | str) -> Game:
    """Start a game: `new_game("belt size=9")` or `new_game("belt", size=9)`.

    A keyword overrides the description, and an option that neither names takes its default.
    """
    name, described = parse_description(description)
    return GAMES.load(name)(**{**described, **options})


def for_match(description: str, /, **options: int | str) -> str:
    """Name every option, with a `limit` that makes games end unless one was named."""
    game = new_game(description, **options)
    if "limit" not in {*parse_description(description)[1], *map(str.lower, options)}:
        game = new_game(description, **options, limit=game.match_limit(game.rules))
    return game.description


if not TYPE_CHECKING:

    def __getattr__(name: str) -> type[Game]:
        """`Belt` and `Edaraz`, which like any game are imported when first named."""
        if name not in ("Belt", "Edaraz"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return GAMES[name.lower()]

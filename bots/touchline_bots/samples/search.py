"""The `search` bot: tree search in Edaraz, and two-step planning in Belt."""

import gc
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from touchline import __version__
from touchline.games import Game
from touchline_bots import Bot

bot = Bot("search", __version__)


@bot.start
def require_numba() -> None:
    if find_spec("numba") is None:
        advice = 'install the `search` extra: pip install ".[search]" in a clone of Touchline'
        print(f"the search bot needs numba; {advice}", file=sys.stderr)
        sys.exit(2)


@cache
def search_for(name: str) -> Any:
    """Each game's search is loaded by itself, so that Belt does not wait for a compiler."""
    search = import_module(f".{name}.search", __package__).Search()
    gc.freeze()  # Searching numba's or shapely's objects for garbage would take a whole turn.
    return search


@bot.set_up
def load(game: Game) -> None:
    search_for(game.name)


@bot.move
@bot.phase("offer", "choose", "answer")
def choose(game: Game) -> str:
    search = search_for(game.name)
    seconds = bot.seconds if bot.timed else None
    return str(search.choose(game, bot.random, seconds))

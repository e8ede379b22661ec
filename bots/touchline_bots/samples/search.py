"""The `search` bot: tree search in Edaraz, and two-step planning in Belt."""

import sys
from functools import cache
from importlib.util import find_spec
from typing import Any

from touchline import __version__
from touchline.games import Game
from touchline_bots import Bot

bot = Bot("search", __version__)


@bot.start
@cache
def searches() -> dict[str, Any]:
    if find_spec("numba") is None:
        advice = 'install the `search` extra: pip install ".[search]" in a clone of Touchline'
        print(f"the search bot needs numba; {advice}", file=sys.stderr)
        sys.exit(2)
    from .belt.search import Search as BeltSearch
    from .edaraz.search import Search as EdarazSearch

    return {"belt": BeltSearch(), "edaraz": EdarazSearch()}


@bot.move
@bot.phase("offer", "choose", "answer")
def choose(game: Game) -> str:
    seconds = bot.seconds if bot.timed else None
    return str(searches()[game.name].choose(game, bot.random, seconds))

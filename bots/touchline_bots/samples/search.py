"""The `search` bot: tree search with a network in Edaraz, and hill climbing on turns in Belt."""

import gc
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from math import inf
from typing import Any

from touchline import __version__
from touchline.games import Game
from touchline_bots import Bot

from .thinking import RANGES, Effort, Style

bot = Bot("search", __version__, games=["edaraz", "belt"])
playouts = bot.option("playouts", 0, min=0, max=1_000_000_000)  # 0 leaves it to the clock
constants = {
    name: bot.option(name, getattr(Style(), name), min=low, max=high)
    for name, (low, high) in RANGES.items()
}


@bot.start
def require_numba() -> None:
    if find_spec("numba") is None:
        advice = 'install the `search` extra: pip install ".[search]" in a clone of Touchline'
        print(f"the search bot needs numba; {advice}", file=sys.stderr)
        sys.exit(2)


@cache
def search_for(name: str) -> Any:
    """Each game's search is loaded by itself, so that nobody waits for the other's to compile."""
    search = import_module(f".{name}.search", __package__).Search()
    gc.freeze()  # Searching numba's objects for garbage would take a whole turn.
    return search


@bot.set_up
def load(game: Game) -> None:
    search_for(game.name)


@bot.move
@bot.phase("offer", "choose", "answer")
def choose(game: Game) -> str:
    search = search_for(game.name)
    effort = Effort(
        playouts.value or (inf if bot.timed else search.usual_playouts),
        bot.seconds if bot.timed else inf,
    )
    style = Style(**{name: option.value for name, option in constants.items()})
    choice = search.choose(game, bot.random, effort, style)
    if choice.win is not None:
        bot.info(win=round(choice.win, 4), lead=round(choice.lead, 1))
    bot.info(pv=choice.pv, nodes=effort.done)
    return str(choice.move)

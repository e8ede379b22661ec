"""The `greedy` bot: whatever looks best one move ahead."""

from touchline import __version__
from touchline.games import Belt, Edaraz
from touchline_bots import Bot

from .belt import greedy as belt
from .edaraz import greedy as edaraz

bot = Bot("greedy", __version__)


@bot.move
def choose(game: Belt | Edaraz) -> str:
    if isinstance(game, Belt):
        return belt.choose(game, bot.random)
    return edaraz.choose(game, bot.random)

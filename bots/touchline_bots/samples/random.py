"""The `random` bot: any move that the referee would list."""

from touchline import __version__
from touchline.games import Game
from touchline_bots import Bot

bot = Bot("random", __version__)


@bot.move
def choose(game: Game) -> str:
    return bot.random.choice(game.legal_moves())

"""The `greedy` bot: whatever looks best one move ahead, in any game."""

from touchline import __version__
from touchline.games import Belt, Edaraz, Game
from touchline_bots import Bot

from .belt import greedy as belt
from .edaraz import greedy as edaraz

bot = Bot("greedy", __version__)


@bot.move
def choose(game: Game) -> str:
    if isinstance(game, Belt):
        return belt.choose(game, bot.random)
    if isinstance(game, Edaraz):
        return edaraz.choose(game, bot.random)
    moves = game.legal_moves()
    return max(bot.random.sample(moves, len(moves)), key=lambda move: _worth(game, move))


def _worth(game: Game, move: str) -> tuple[int, float]:
    """Whether the move wins or loses at once, and then the lead that it leaves."""
    mover = str(game.to_move)
    game.play(move)
    winner = game.outcome and game.outcome.winner
    worth = (0 if not winner else 1 if winner == mover else -1), game.lead(mover)
    game.undo()
    return worth

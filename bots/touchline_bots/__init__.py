"""The bot kit: a complete bot is one function from a game to a move."""

from .bot import Bot
from .option import Option

__all__ = ["Bot", "Option"]

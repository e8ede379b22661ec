"""The bot kit: a complete bot is one function from a game to a move."""

from .bot import Bot

__all__ = ["Bot"]

"""Touchline, a referee for game-playing bots. Only `touchline.games` is public."""

__version__ = "0.1.0"

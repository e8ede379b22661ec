"""Touchline, a referee for game-playing bots. Only `touchline.games` is public."""

__version__ = "0.2.0"

"""Belt: a game of discs on a board with no grid."""

from .game import Belt

__all__ = ["Belt"]

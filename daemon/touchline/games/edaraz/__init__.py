"""Edaraz: a territory game of lines of sight, on a hexagon of hexagons."""

from .game import Edaraz

__all__ = ["Edaraz"]

"""Elo, the SPRT, ratings and SPSA: numbers in, numbers out."""

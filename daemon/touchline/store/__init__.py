"""The record of a game, and the database that holds a league."""

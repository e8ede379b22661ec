"""From a game to a board in integers, and from relocations back to a turn."""

from collections.abc import Iterable

from touchline.games import Belt
from touchline.games.belt.board import Board
from touchline.games.belt.geometry import format_point, parse_point
from touchline.games.belt.notation import Relocation


def read_board(game: Belt) -> Board:
    """A board to try things on, which shares nothing with the game."""
    board = Board(game.size)
    for colour in ("black", "white"):
        for piece in game.pieces(colour):
            board.put(parse_point(piece), colour)
    return board


def write_turn(relocations: Iterable[Relocation]) -> str:
    return ";".join(
        ">".join(format_point(place) if place else "off" for place in relocation)
        for relocation in relocations
    )

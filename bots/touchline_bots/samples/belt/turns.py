"""What both strategies need: a board in integers, free places on it, and a turn as text."""

from collections.abc import Iterable, Iterator
from random import Random

from touchline.games import Belt
from touchline.games.belt.board import Board
from touchline.games.belt.geometry import DIAMETER, RADIUS, Point, format_point, parse_point
from touchline.games.belt.notation import Relocation


def read_board(game: Belt) -> Board:
    """A board to try things on, which shares nothing with the game."""
    board = Board(game.size)
    for colour in ("black", "white"):
        for piece in game.pieces(colour):
            board.put(parse_point(piece), colour)
    return board


def random_places(board: Board, random: Random) -> Iterator[Point]:
    """The free ones among some random points; on a crowded board, perhaps none."""
    far = board.size * DIAMETER - RADIUS
    for _ in range(40):
        place = random.randint(RADIUS, far), random.randint(RADIUS, far)
        if not board.obstacle(place):
            yield place


def write_turn(relocations: Iterable[Relocation]) -> str:
    return ";".join(
        ">".join(format_point(place) if place else "off" for place in relocation)
        for relocation in relocations
    )

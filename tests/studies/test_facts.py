"""What the rule books call proved, proved with the referee's own rules."""

import numpy as np
import pytest

from tests.bots.belt_games import set_up
from touchline.games import Edaraz
from touchline.games.belt.geometry import (
    DIAMETER,
    RADIUS,
    RANGE,
    in_range,
    parse_point,
    touches_grey,
)

FORTRESS = ["0.996,2.938", "2.533,1.568", "1.973,2.696", "0.558,1.282", "1.556,1.018"]
FIVE = list(map(parse_point, FORTRESS))


def can_force_a_win(game, colour, turns):
    if game.outcome or not turns:
        return bool(game.outcome) and game.outcome.winner == colour

    def wins_after(move):
        game.play(move)
        wins = can_force_a_win(game, colour, turns - 1)
        game.undo()
        return wins

    return (any if game.to_move == colour else all)(map(wins_after, game.legal_moves()))


@pytest.mark.parametrize("komi", range(8))
def test_edaraz_of_size_2_is_solved(komi):
    # Every other first move is a rotation of a1.
    for first, winner in ("b2", "black" if komi <= 5 else "white"), ("a1", "white"):
        game = Edaraz(size=2, komi=komi)
        game.play(first)
        assert can_force_a_win(game, winner, turns=16 if first == "b2" else 6)


def loose_neighbours(piece):
    """Those of the five in its range that have under two links there, at any size from 5 up."""
    group = [other for other in FIVE if other != piece and in_range(piece, other)]
    for member in group:
        links = sum(in_range(member, other) for other in group if other != member)
        if links + (touches_grey(piece, 5) and touches_grey(member, 5)) < 2:
            yield member


def has_room(pieces, xs, ys, unit=1):
    """Whether a free point of a grid is in range of these pieces. A thousandth is `unit` steps."""

    def within(centre, distance):
        across = (distance * unit) ** 2 - (xs - centre[0] * unit) ** 2
        return (ys[:, np.newaxis] - centre[1] * unit) ** 2 < across

    room = np.ones((len(ys), len(xs)), bool)
    for piece in FIVE:
        room &= ~within(piece, DIAMETER)
    for piece in pieces:
        room &= within(piece, RANGE)
    return room.any()


def can_be_mended(piece, member):
    low, high = np.maximum(piece, member) - RANGE, np.minimum(piece, member) + RANGE
    return has_room([piece, member], *map(np.arange, np.maximum(low, RADIUS), high))


@pytest.mark.parametrize("piece", FIVE, ids=FORTRESS)
def test_each_of_belts_five_pieces_has_a_neighbour_that_stays_loose(piece):
    # Other pieces only take room away, and nobody but their owner can move the five.
    assert not all(can_be_mended(piece, member) for member in loose_neighbours(piece))


def test_the_referee_takes_the_five_pieces_and_finds_none_belted():
    game = set_up(FORTRESS, [])
    assert (game.pieces("black"), game.belted) == (sorted(FORTRESS), [])
    assert game.is_legal(f"{FORTRESS[0]}>{FORTRESS[0]}")  # So their owner need never disturb them.


def test_with_more_decimals_there_is_a_place_in_range_of_all_five():
    assert has_room(FIVE, np.arange(1276_000, 1277_000), np.arange(1978_000, 1979_000), unit=1000)

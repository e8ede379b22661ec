import random

import pytest
import shapely

from tests.games.playing import played, played_at_random, refusal
from touchline.games import Belt, MalformedMove
from touchline.games.belt.geometry import format_point, parse_point

BELTED = "10,10 11.6,10;10.9,10.8 10.9,9.2"  # White to move, and 10,10 is Black's and belted
JAM = ("1,1;1,2.3", "1,3.5;2.3,1", "2.3,2.3;2.3,3.5", "3.5,1;3.5,2.3", "3.5,3.5")  # fills size 4


@pytest.mark.parametrize(
    ("move", "canonical"),
    [
        ("3.5000,4.250;OFF>.5,7.0", "off>3.5,4.25;off>0.5,7"),
        ("003,3.", "off>3,3"),
        ("10.01,10.001", "off>10.01,10.001"),
        ("Off>Off", "off>off"),
        (f"3.{'0' * 30},3", "off>3,3"),
    ],
)
def test_turns_are_written_one_way(move, canonical):
    assert Belt().play(move) == canonical


@pytest.mark.parametrize(
    "move",
    [
        *("", "off", "pass", "propose", "e5", "5", "5,5,5", "5,5;", ";5,5", ">5,5", "5,5>"),
        *("1e1,5", "nan,9", "3.1415,9", "+5,5", "5_0,5", ".,5", "-,5", "5, 5", "5,5\n", "\u0665,5"),
        *("1,1>2,2>3,3", "1,1;3,3;5,5;x", "1,1;3,3;5,5;7,7;", "5,5;resign", f"3.{'0' * 31},3"),
    ],
)
def test_malformed_turns(move):
    with pytest.raises(MalformedMove):
        Belt().play(move)


@pytest.mark.parametrize(
    ("move", "code"),
    [
        ("-1,5", "off-board"),
        ("-0,-0.0", "off-board"),
        (f"{'9' * 32},5", "off-board"),
        ("0,0>5,5", "no-piece"),
        ("7,7>-1,5", "no-piece"),
        ("-1,5;7,7>off;5,5", "too-many"),
        pytest.param(";".join(["1,1"] * 100_000), "too-many", id="far-too-many"),
    ],
)
def test_refusals(move, code):
    assert refusal(Belt(), move) == code


@pytest.mark.parametrize(("text", "written"), [("-0,-0.000", "0,0"), ("-.5,-12.30", "-0.5,-12.3")])
def test_negative_points(text, written):
    assert format_point(parse_point(text)) == written


def test_looking_at_the_board():
    game = played("belt", BELTED)
    assert game.pieces("black") == ["10,10", "10.9,9.2"]
    assert game.neighbours("10,10") == ["10.9,9.2", "10.9,10.8", "11.6,10"]
    assert (game.is_belted("10,10"), game.is_belted("5,5")) == (True, False)
    assert [game.is_free(p) for p in ("9,10", "9.001,10", "0.499,5")] == [True, False, False]


@pytest.mark.parametrize("recolor", ["on", "off"])
def test_the_menu_starts_with_captures(recolor):
    game = played(f"belt recolor={recolor}", BELTED)
    game.play(game.legal_moves()[0])
    assert game.score() == (1, 3)


def test_the_menu_depends_on_the_position_alone():
    one = played("belt pieces=4", "3,3;9.1,9.2 5,5;12,12")
    other = played("belt pieces=4", "9.1,9.2 12,12 7,7 off>5,5 7,7>3,3 5,5>5,5")
    assert one.legal_moves() == other.legal_moves()


@pytest.mark.parametrize("size", range(4, 41))
def test_the_menu_is_spread_over_the_board(size):
    places = [parse_point(move.removeprefix("off>")) for move in Belt(size=size).legal_moves()]
    assert len(set(places)) == 128
    assert len({(4 * x // (1000 * size), 4 * y // (1000 * size)) for x, y in places}) == 16


def test_the_menu_misses_no_free_point_of_its_lattice():
    game, rng = Belt(size=6, pieces=40), random.Random(5)
    while game.turn < 12:
        refusal(game, format_point((rng.randint(500, 5500), rng.randint(500, 5500))))
    lattice = [format_point((x, y)) for x in range(0, 6000, 250) for y in range(0, 6000, 250)]
    free = [f"off>{point}" for point in lattice if game.is_free(point)]
    assert 0 < len(free) < 64
    assert sorted(m[m.index("off>") :] for m in game.legal_moves() if "off>" in m) == sorted(free)


def test_a_jammed_board_leaves_a_pass():
    game = played("belt size=4 pieces=10", " off>off ".join([*JAM, ""]))
    assert game.free_space() == "POLYGON EMPTY"
    assert game.legal_moves() == ["off>off"]


def test_a_jammed_board_with_no_supply_leaves_putting_a_piece_back():
    game = played("belt size=4 pieces=9 recolor=off", " off>off ".join(JAM))
    game.play(f"{game.belted[0]}>{game.belted[0]}")
    assert game.legal_moves() == [f"{piece}>{piece}" for piece in game.pieces("black")]


@pytest.mark.parametrize("recolor", ["on", "off"])
def test_blind_players_capture(recolor):
    game, captures = played_at_random(f"belt size=9 recolor={recolor}", 200), 0
    while game.history:
        after = game.score()
        game.undo()
        captures += any(now < before for now, before in zip(after, game.score(), strict=True))
    assert captures >= 20


@pytest.mark.parametrize(
    ("description", "moves"), [("belt size=4", 0), ("belt", 30), ("belt", 152)]
)
def test_free_space_is_free_even_at_its_corners(description, moves):
    game = played_at_random(description, moves)
    region = shapely.from_wkt(game.free_space())
    assert region.is_valid
    outline = shapely.segmentize(region, 0.2)
    inside = shapely.point_on_surface(shapely.get_parts(region))
    points = [*shapely.get_coordinates(outline), *shapely.get_coordinates(inside)]
    assert len(points) > 50
    assert all(game.is_free(f"{x:.3f},{y:.3f}") for x, y in points)


def test_free_space_leaves_out_little():
    area = shapely.from_wkt(played("belt", "9,9").free_space()).area
    assert 18**2 - 3.2 < area < 18**2 - 3.14

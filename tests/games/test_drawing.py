from xml.etree import ElementTree

import pytest

from tests.games.playing import played, played_at_random
from touchline.games import Outcome


def drawn(game, *classes):
    elements = ElementTree.fromstring(game.svg()).iter()
    return [e for e in elements if set(classes) <= set(e.get("class").split())]


def values(game, attribute, *classes):
    return [element.get(attribute) for element in drawn(game, *classes)]


def test_edaraz_as_text():
    assert played("edaraz size=3", "a1 b1 e3 a2 c5 d4").showboard().split("\n") == [
        "Edaraz, turn 6: black to move",
        "           a   b   c",
        "     1   *   O   .   d",
        "   2   O   .   .   .   e",
        " 3   .   .   .   .   X",
        "   4   .   .  (O)  .",
        "     5   X   .   .",
        "X black 0   O white 1.5   prison: 1 X, 0 O",
    ]


def test_belt_as_text():
    assert played("belt size=4", "0.5,2 1.4,2.5;1.4,1.4 3.5,3.5").showboard().split("\n") == [
        "Belt, turn 3: white to move",
        "  +---------------+",
        "  |             X |",
        " 3|               |",
        "  |    (O)        |",
        " 2|(X)    .       |",
        "  |    (O)        |",
        " 1|               |",
        "  |               |",
        "  +---------------+",
        "  0   1   2   3   4",
        "X black 2   O white 2   supply 2   ( ) belted",
    ]


def test_no_piece_hides_another_on_a_crowded_text_board():
    game = played_at_random("belt size=8 pieces=60", 70)
    board = "".join(game.showboard().split("\n")[1:-1])
    assert (board.count("X"), board.count("O")) == game.score()
    assert board.count("(X)") + board.count("(O)") == len(game.belted) > 0


def test_edaraz_as_a_picture():
    game = played("edaraz size=3", "a1 b1 e3 a2 c5 b2")
    assert values(game, "data-cell", "cell") == game.cells
    assert values(game, "data-cell", "stone", "black") == ["c5", "e3"]
    assert values(game, "data-cell", "last") == ["b2"]
    assert values(game, "data-cell", "captured") == ["a1"]
    assert values(game, "data-cell", "territory", "white") == ["a1"]
    assert [element.text for element in drawn(game, "prisoners")] == ["1", "0"]
    assert {element.text for element in drawn(game, "coordinate")} == set("abcde12345")


def test_belt_as_a_picture():
    game = played("belt", "10,10;3,4 11.6,10;10.9,10.8 3,4>10.9,9.2;2,17")
    assert values(game, "data-point", "piece", "white") == game.pieces("white")
    assert set(values(game, "data-point", "belted")) == set(game.belted)
    assert values(game, "data-point", "last") == ["2,17", "10.9,9.2"]
    assert len(drawn(game, "dot")) == 5
    assert len(drawn(game, "lifted")) == len(drawn(game, "grey-band")) == 1


def test_a_place_in_the_picture_maps_to_a_point():
    game = played("belt size=10", "2,7")
    (board,), (face,) = drawn(game, "board"), drawn(game, "face")
    u = (float(face.get("cx")) - float(board.get("x"))) / float(board.get("width"))
    v = (float(face.get("cy")) - float(board.get("y"))) / float(board.get("height"))
    assert (u * 10, (1 - v) * 10) == pytest.approx((2, 7))


def test_text_stays_text_in_a_picture():
    game = played("belt")
    game.adjudicate(Outcome('"><script>', "&"))
    assert [element.text for element in drawn(game, "caption")] == ['Belt, turn 0: "><script> (&)']

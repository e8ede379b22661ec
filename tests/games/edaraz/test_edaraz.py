import pytest

from tests.games.playing import played, refusal
from touchline.games import Edaraz, IllegalMove, MalformedMove, Outcome

CAPTURE = "a1 b1 e3 a2 c5 d4"  # on size 3, White takes a1


@pytest.mark.parametrize(
    ("description", "before", "move", "code"),
    [
        ("", "", "z99", "off-board"),
        ("", "", "a0", "off-board"),
        ("", "", "propose", "cannot-propose"),
        ("", "a1 propose decline", "propose", "cannot-propose"),
        ("", "a1 propose", "b2", "wrong-phase"),
        ("", "a1", "accept", "wrong-phase"),
        ("", "", "komi:999", "wrong-phase"),
        ("pie=on", "", "komi:-1", "bad-komi"),
        ("pie=on", "", "komi:218", "bad-komi"),
        ("pie=on", "", "z99", "wrong-phase"),
        ("pie=on", "", "resign", "wrong-phase"),
        ("pie=on", "komi:217", "resign", "wrong-phase"),
        ("handicap=2", "a1", "propose", "wrong-phase"),
        ("handicap=1 komi=1", "", "release", "wrong-phase"),
    ],
)
def test_refusals(description, before, move, code):
    assert refusal(played(f"edaraz {description}", before), move) == code


@pytest.mark.parametrize(
    ("description", "move", "canonical"),
    [
        ("", "E5", "e5"),
        ("", "e05", "e5"),
        ("", "Resign", "resign"),
        ("pie=on", "KOMI:5.0", "komi:5"),
        ("pie=on", "komi:-0", "komi:0"),
    ],
)
def test_moves_are_written_one_way(description, move, canonical):
    assert played(f"edaraz {description}").play(move) == canonical


@pytest.mark.parametrize(
    "move",
    ["", "pass", "e", "5", "ee5", "e5 ", "e5\n", "e-5", "e\u0665", "\u212a9", "komi:", "komi:1.5"],
)
def test_malformed_moves(move):
    with pytest.raises(MalformedMove):
        played("edaraz").play(move)


def test_a_refusal_explains_itself():
    with pytest.raises(IllegalMove) as caught:
        played("edaraz size=3", f"{CAPTURE} a1")
    assert str(caught.value) == "no-lifeline (a1 sees no empty edge cell and no living friend)"


def test_a_colour_cannot_move_in_the_pie_nor_first_after_it():
    assert refusal(played("edaraz pie=on"), "komi:1", "black") == "out-of-turn"
    assert refusal(played("edaraz pie=on", "komi:1 side:white"), "a1", "first") == "out-of-turn"


def test_undoing_a_decline_and_its_proposal_allows_a_new_one():
    game = played("edaraz", "a1 propose decline")
    game.undo()
    game.undo()
    assert game.can_propose


def test_no_action_comes_before_the_limit():
    moves = "c3 b2 b3 a1 b1 c2"
    assert played("edaraz size=2 limit=5", moves[:-3]).outcome == Outcome("B+0.5", "limit")
    assert played("edaraz size=2", moves).outcome == Outcome("W+", "no-action")
    assert played("edaraz size=2 limit=6", moves).outcome == Outcome("W+", "no-action")


def test_the_largest_handicap_on_the_smallest_board_can_always_be_completed():
    def complete(game):
        if game.turn:
            return
        assert game.phase == "handicap"
        assert game.legal_moves()
        for move in game.legal_moves():
            game.play(move)
            complete(game)
            game.undo()

    complete(Edaraz(size=2, handicap=4))


def test_looking_at_the_board():
    game = played("edaraz size=3", "b1 e5 a2 e4 b2")
    assert (len(game.cells), len(game.edge_cells)) == (19, 12)
    assert game.stones("white") == ["e4", "e5"]
    assert game.territory() == {"black": ["a1"], "white": []}


def test_a_lifeline_never_runs_through_the_stone_that_it_serves():
    game = played("edaraz size=3", "a1 b1 d4 a2")
    assert game.lifelines("a1") == [["b2", "c3", "d4"]]
    assert ["e5"] in game.lifelines("d4")
    assert ["c3", "b2", "a1"] not in game.lifelines("d4")
    assert game.lifelines("c3") == []
    with pytest.raises(MalformedMove):
        game.lifelines("z9")


def test_a_plain_bot_sees_the_game_without_its_decisions():
    real = played("edaraz size=3 pie=on", f"komi:2 side:black {CAPTURE}")
    plain = played("edaraz size=3 komi=2", CAPTURE)
    expected = plain.state() | {"can_propose": False}
    assert expected["captured"] == ["a1"]
    assert real.plain_rules() == plain.rules
    for move in ("propose", "decline"):
        real.play(move)
        assert real.plain_state() == expected
    assert [m for m in real.history if real.is_plain(m.split()[1])] == plain.history


@pytest.mark.parametrize("moves", ["komi:2", "komi:2 side:black"])
def test_a_plain_bot_sees_no_pie(moves):
    assert played("edaraz pie=on", moves).plain_state() == Edaraz(komi=2).state()


def test_the_referee_decides_for_a_plain_bot():
    game = played("edaraz pie=on")
    while decision := game.default_decision():
        assert game.undecided == {"komi"}
        game.play(decision)
    assert game.history == ["first komi:0", "second side:white"]
    assert (game.first, game.undecided) == ("black", set())
    assert played("edaraz", "a1 propose").default_decision() == "decline"


def test_what_a_match_needs():
    assert Edaraz.match_limit(Edaraz.default_rules()) == 2170
    games = Edaraz(komi=3), Edaraz(pie="on"), Edaraz(handicap=2)
    assert [game.takes_openings for game in games] == [True, False, False]
    assert [game.fixed_sides for game in games] == [False, False, True]

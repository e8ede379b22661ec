"""What others learn of a game without knowing which it is."""

from xml.etree import ElementTree

import pytest

from tests.games.playing import played, played_at_random
from touchline.games import Game, MalformedMove, Move, Outcome, for_match, new_game

RING = "belt size=6", "0.5,2 1.4,2.5;1.4,1.4"


@pytest.mark.parametrize(
    ("description", "moves", "words"),
    [
        ("edaraz size=3", "a1 b1 e3 a2 c5 b2", "played b2 and captured a1"),
        ("edaraz komi=1", "e5 release", "released a prisoner"),
        ("edaraz pie=on", "komi:3", "set a komi of 3"),
        ("edaraz pie=on", "komi:3 side:black", "took Black"),
        ("belt", "3.5,2", "placed a piece at (3.5, 2)"),
        ("belt", "off>off", "passed"),
        ("belt", "3,3 resign", "resigned"),
        ("belt", "3,3;3,3>off", "then returned the piece at (3, 3) to the supply"),
        (RING[0], f"{RING[1]} 1.4,2.5>1.4,2.5", "captured the white piece at (1.4, 2.5)"),
        (f"{RING[0]} recolor=off", f"{RING[1]} 1.4,2.5>5,5", "moved the white piece at"),
    ],
)
def test_a_move_in_words(description, moves, words):
    assert words in played(description, moves).describe_last_move()


@pytest.mark.parametrize(
    ("outcome", "margin", "words"),
    [
        (Outcome("W+T", "time"), None, "bob won: ann ran out of time"),
        (Outcome("B+3.5", "agreed"), 3.5, "ann won by 3.5 (agreed count)"),
        (Outcome("0", "limit"), 0, "Drawn (turn limit)"),
        (Outcome("Void", "aborted"), None, "No result (aborted)"),
        (Outcome.parse("b+r", "adjudicated"), None, "ann won by adjudication"),
        (Outcome.win("white", "five-in-a-row"), None, "bob won by five in a row"),
        (Outcome.draw("repetition"), 0, "Drawn (repetition)"),
    ],
)
def test_an_outcome_in_words(outcome, margin, words):
    assert (outcome.margin, outcome.describe("ann", "bob")) == (margin, words)


def test_the_count_in_parts():
    game = played("edaraz size=3", "a1 b1 e3 a2 c5 b2")
    assert game.score_parts() == {"territory": (0, 1), "prisoners": (0, 1), "last turn": (0, 0.5)}
    assert (game.lead("black"), game.lead("white")) == (-2.5, 2.5)


def test_a_move_is_read_with_its_player():
    assert str(Move.parse(" B  e5")) == "black e5"
    for entry in ("e5", "red e5", "b e5 e6"):
        with pytest.raises(MalformedMove):
            Move.parse(entry)


@pytest.mark.parametrize(("name", "symmetries"), [("edaraz", 12), ("belt", 8)])
def test_a_mirrored_or_turned_game_is_legal_and_has_the_same_key(name, symmetries):
    game = played_at_random(f"{name} size=7", 8)
    images = [game.images(move.text.removeprefix("off>")) for move in game.moves]
    twins = [played(game.description, " ".join(line)) for line in zip(*images, strict=True)]
    assert len({tuple(twin.history) for twin in twins}) == symmetries
    assert {(twin.position_key(), twin.score()) for twin in twins} == {
        (game.position_key(), game.score())
    }


def test_other_positions_have_other_keys():
    first_moves = new_game("edaraz size=3").legal_moves()
    assert len({played("edaraz size=3", move).position_key() for move in first_moves}) == 4
    assert played("edaraz", "a1 i9").position_key() != played("edaraz", "i9 a1").position_key()


def test_a_game_knows_what_its_options_could_be():
    choices = new_game("edaraz").choices
    assert (choices["size"], choices["pie"]) == (range(2, 14), ("off", "on"))


def test_a_match_gets_a_limit_unless_one_is_named():
    assert for_match("belt", size=9).endswith("limit=400")
    assert for_match("belt limit=0") == for_match("belt", limit=0) == new_game("belt").description


class Least(Game):
    """No options, no count and no drawing."""

    name = "least"

    def set_up(self, options):
        self.owners = {}

    def apply(self, move, mover):
        self.owners[move] = mover
        self.end_turn()

    def legal_moves(self):
        return [] if self.outcome else ["<b>"]

    def occupied(self, colour):
        return [place for place, owner in self.owners.items() if owner == colour]


def test_the_least_game_has_a_picture_and_draws_at_its_limit():
    game = Least(limit=1)
    game.play("<B>")
    texts = [element.text for element in ElementTree.fromstring(game.svg()).iter()]
    assert "black:\N{NO-BREAK SPACE}<b>" in texts
    assert "score" not in game.svg()
    assert game.outcome == ("0", "limit")

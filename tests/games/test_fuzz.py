"""Whatever the text, it is understood or refused with a short, printable message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.playing import played
from touchline.games import GameError, Outcome, new_game, parse_who


def text_from(*pieces):
    return st.text() | st.lists(st.sampled_from(pieces) | st.text(max_size=1), max_size=12).map(
        "".join
    )


NUMBERS = st.from_regex(r"-?[0-9]{0,2}\.?[0-9]{0,4}", fullmatch=True)
PLACES = st.just("off") | st.builds("{},{}".format, NUMBERS, NUMBERS)
TURNS = st.lists(PLACES | st.builds("{}>{}".format, PLACES, PLACES), max_size=5).map(";".join)
OPTION_NAMES = ("size", "komi", "pie", "handicap", "lifeline", "limit", "pieces", "recolor")
OPTIONS = st.dictionaries(
    st.sampled_from(OPTION_NAMES) | st.text(max_size=3),
    st.integers(-1, 14) | NUMBERS | text_from("on", "off", "before"),
    max_size=3,
)


def attempt(function, /, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except GameError as error:
        assert 0 < len(str(error)) < 600
        assert str(error).isprintable()
        return None


def check_move(game, text):
    before = game.state()
    if move := attempt(game.play, text):
        after = game.state()
        game.undo()
        assert game.play(move) == move
        assert game.state() == after
        game.undo()
    assert game.state() == before


@given(
    st.sampled_from(["", "komi:1", "komi:1 side:white", "komi:1 side:white b2 propose"]),
    text_from(*"aBcz0123-.:", "komi:", "side:", "white", "release", "resign", "accept"),
)
def test_edaraz_moves(before, text):
    check_move(played("edaraz size=3 pie=on", before), text)


@given(TURNS | text_from(*"0125.,;>-", "off", "2,2", "resign"))
def test_belt_moves(text):
    check_move(played("belt size=12", "2,2 5,5"), text)


@given(text_from("belt ", "edaraz ", *OPTION_NAMES, *"= 059.-", "on"))
def test_descriptions(text):
    if game := attempt(new_game, text):
        assert new_game(game.description).rules == game.rules


@given(st.sampled_from(["belt", "edaraz"]), OPTIONS)
def test_options(name, options):
    if game := attempt(new_game, name, **options):
        assert new_game(game.description).rules == game.rules
        assert game.legal_moves()


@given(text_from("B+", "w+", *"RTF035.-", "void"), text_from("limit", "time", "aborted"))
def test_results(result, reason):
    if outcome := attempt(Outcome.parse, result, reason):
        assert Outcome.parse(*outcome) == outcome


@pytest.mark.parametrize("length", [9000, 2**20])
@pytest.mark.parametrize("filler", ["9", "0", ".", ";", ">", "1,", "\x1b"])
def test_huge_input(filler, length):
    huge = filler * length
    for start in ("", "a", "komi:", "5,", "5,5.", "1,1;3,3;5,5;7,7;1,"):
        assert not attempt(new_game("belt").play, start + huge)
        assert not attempt(new_game("edaraz pie=on").play, start + huge)
    for start in ("", "belt ", "belt size=", "belt recolor="):
        assert not attempt(new_game, start + huge)
    assert not attempt(parse_who, huge)
    assert not attempt(Outcome.parse, f"B+{huge}", "limit")
    assert not attempt(Outcome.parse, "B+R", huge)

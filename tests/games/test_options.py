import pickle
import subprocess
import sys

import pytest

from touchline.games import (
    BadOption,
    IllegalMove,
    MalformedMove,
    Outcome,
    UnknownGame,
    new_game,
    parse_description,
    parse_who,
)


def test_defaults():
    edaraz = "edaraz size=9 komi=0 pie=off handicap=0 lifeline=placed limit=0"
    assert new_game().description == edaraz
    assert new_game("belt").description == "belt size=19 pieces=152 recolor=on limit=0"
    assert new_game("belt size=9").rules["pieces"] == 34


def test_any_spelling():
    game = new_game(" Edaraz\tSIZE=5 komi=5.0 LifeLine=Before", size=7, limit="10")
    assert game.description == "edaraz size=7 komi=5 pie=off handicap=0 lifeline=before limit=10"
    assert parse_description("Belt SIZE=9 Any=Thing") == ("belt", {"size": "9", "any": "thing"})


@pytest.mark.parametrize(
    ("description", "option", "message"),
    [
        ("edaraz size=14", "size", "from 2 to 13, not '14'"),
        ("edaraz size=\u0665", "size", "from 2 to 13"),
        ("edaraz size=", "size", "from 2 to 13"),
        ("edaraz komi=2.5", "komi", "whole number"),
        ("edaraz komi=8 size=2", "komi", "from 0 to 7"),
        ("edaraz handicap=19", "handicap", "from 0 to 18"),
        ("edaraz limit=-1", "limit", "from 0 to"),
        ("edaraz pie=yes", "pie", "off or on"),
        ("edaraz pie=on komi=1", "pie", "needs komi=0"),
        ("edaraz pie=on handicap=1", "pie", "handicap=0"),
        ("edaraz sizee=7", "sizee", "did you mean size?"),
        ("edaraz self=7", "self", "no option 'self'"),
        ("edaraz size=7 SIZE=7", "size", "twice"),
        ("edaraz 7", "7", "KEY=VALUE"),
        ("belt komi=0", "komi", "choose from size, pieces, recolor, limit"),
        ("belt pieces=701", "pieces", "from 1 to 700"),
    ],
)
def test_bad_options(description, option, message):
    with pytest.raises(BadOption) as caught:
        new_game(description)
    assert caught.value.option == option
    assert message in str(caught.value)


@pytest.mark.parametrize("value", [True, None, 2.5, 10**9000], ids=lambda v: type(v).__name__)
def test_bad_keywords(value):
    for key in ("komi", "pie"):
        with pytest.raises(BadOption):
            new_game(**{key: value})


@pytest.mark.parametrize(
    ("name", "message"), [("", "no game"), ("chess", "belt, edaraz"), ("edarz", "mean edaraz")]
)
def test_unknown_games(name, message):
    with pytest.raises(UnknownGame, match=message):
        new_game(name)


def test_players():
    assert [parse_who(who) for who in ("B", "w", "Black", "SECOND")] == [
        *("black", "white", "black", "second")
    ]
    with pytest.raises(MalformedMove, match="'green'"):
        parse_who("green")


@pytest.mark.parametrize(
    ("text", "expected", "winner"),
    [
        ("b+ NO-ACTION", "B+ no-action", "black"),
        ("w+03.50 agreed", "W+3.5 agreed", "white"),
        ("B+12.0 limit", "B+12 limit", "black"),
        ("0 limit", "0 limit", None),
        ("w+t time", "W+T time", "white"),
        ("B+f crash", "B+F crash", "black"),
        ("VOID aborted", "Void aborted", None),
    ],
)
def test_results(text, expected, winner):
    outcome = Outcome.parse(*text.split())
    assert (" ".join(outcome), outcome.winner) == (expected, winner)


@pytest.mark.parametrize(
    "text",
    [
        *("B+R time", "B+ limit", "B+0 limit", "B+-1 limit", "B+1.2 agreed", "X+1 limit"),
        *("B+3 resign", "0 aborted", "Void crash", "B+R boredom"),
    ],
)
def test_results_that_do_not_go_with_their_reason(text):
    with pytest.raises(MalformedMove):
        Outcome.parse(*text.split())


def test_forfeits():
    assert Outcome.forfeit("white", "time") == ("B+T", "time")
    assert Outcome.forfeit("first", "protocol") == ("W+F", "protocol")


@pytest.mark.parametrize("error", [BadOption("size", "too big"), IllegalMove("occupied", "it is")])
def test_errors_can_cross_between_processes(error):
    twin = pickle.loads(pickle.dumps(error))
    assert (str(twin), vars(twin)) == (str(error), vars(error))


def test_playing_imports_nothing_heavy():
    script = (
        "import sys; from touchline.games import GAMES\n"
        "for game in GAMES['belt'](), GAMES['edaraz'](): game.play(game.state()['legal'][0])\n"
        "print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "touchline.games" in modules
    assert not modules & {"numpy", "shapely", "trio", "dataclasses", "inspect", "difflib", "email"}

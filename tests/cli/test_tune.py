"""`tune` and `book`, with a bot whose best values and judgements are planted."""

import json
import shlex
import sys

import pytest

from tests.league import planted
from tests.league.leagues import picker
from tests.support import json_lines, match, touchline
from touchline.games import new_game
from touchline.league.formats.tuning import Tuning
from touchline.store.database import Store
from touchline.store.description import Description, Parameter

BOT = shlex.join([sys.executable, "-IS", planted.__file__])
BOTH = ["--param", "depth", "--param", "greed", "--size", 3, "--seed", 1]


def test_a_thousand_games_find_the_planted_values():
    found = json.loads(touchline("tune", BOT, *BOTH, "--json").stdout)
    assert found["games"] == 1000
    assert found["options"]["depth"] == pytest.approx(planted.BEST["depth"], abs=1)
    assert found["options"]["greed"] == pytest.approx(planted.BEST["greed"], abs=0.2)


def test_a_tuning_resumes_even_from_half_a_pair(tmp_path):
    flags = [BOT, *BOTH, "--games", 20, "--db", db := tmp_path / "tune.db", "--json"]
    whole = touchline("tune", *flags).stdout
    with Store.open(db) as store:
        games = [(game.options, game.moves) for game in store.records()]
        for id in range(12, 21):
            store.forget(id)
    assert touchline("tune", *flags).stdout == whole
    exported = json_lines(touchline("league", "export", db).stdout)
    assert [(game["options"], game["moves"]) for game in exported] == games
    refusal = touchline("tune", *flags, "--param", "free=0..2", status=2).stderr
    assert "another set of parameters" in refusal


@pytest.mark.parametrize(("low", "high"), [(0, 0.1234567), (1e6 + 0.1, 1e6 + 0.2)])
def test_rounding_takes_no_value_out_of_its_range(low, high):
    for start in (low, high):
        description = Description(parameters=(Parameter("x", start, low, high),), planned=1)
        assert Tuning(description).best == {"x": start}


def test_the_command_that_a_tuning_ends_with_runs():
    flags = ["--param", "greed=-0.5..0.5", "--option", "style=wild one", "--size", 3, "--games", 4]
    command = shlex.split(touchline("tune", f"mine={BOT}", *flags).stdout.splitlines()[-1])
    assert command[:2] == ["touchline", "match"]
    (record,) = match(*command[2:], "--games", 1)
    assert record["game"].startswith("edaraz size=3")
    assert record["options"]["defaults"] == {"style": "wild one"}
    assert -0.5 <= record["options"]["tuned"]["greed"] <= 0.5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--param dept", "no option 'dept'; did you mean depth?"),
        ("--param style", "style is not a number"),
        ("--param free", "declares no range"),
        ("--param depth=0..11", "from 0 to 10, not 11"),
        ("--param free=-1e308..1e308", "too wide"),
        ("--param depth=5..2", "MIN..MAX"),
        ("--param depth --option nobody:depth=1", "there is no bot 'nobody'"),
    ],
)
def test_a_wrong_parameter_is_one_line_before_any_game(flags, message):
    done = touchline("tune", BOT, *flags.split(), status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def position(line):
    game = new_game("edaraz size=3")
    for move in line.split():
        game.play(move)
    return game


def test_a_book_is_balanced_and_distinct_and_can_be_played(tmp_path):
    book = touchline("book", f"{BOT} judge", "--size", 3, "--turns", 3, "--count", 12).stdout
    games = [position(line) for line in book.splitlines()]
    assert len({game.position_key() for game in games}) == len(games) == 12
    assert all(game.turn == 3 and "c3" not in game.legal_moves() for game in games)
    (tmp_path / "book").write_text(book)
    records = match(picker(), picker(), "--size", 3, "--openings", tmp_path / "book")
    assert records[0]["moves"][:3] == games[0].history


def test_a_book_that_cannot_be_filled_says_so_and_keeps_what_it_found():
    done = touchline("book", f"{BOT} judge", "--size", 3, "--turns", 1, "--count", 5, status=1)
    assert done.stdout == "c3\n"
    assert "found 1 of 5 openings" in done.stderr


def test_a_book_needs_a_bot_that_judges():
    assert "move_info" in touchline("book", BOT, "--turns", 2, "--count", 5, status=2).stderr

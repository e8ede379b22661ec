"""The sample bots as programs. Their strategies have tests of their own."""

import subprocess
import sys

import pytest

from tests.support import match, touchline

SEARCH = "from touchline_bots.samples.search import bot; bot.run()"


def python(code, requests=""):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=requests, capture_output=True, text=True, timeout=100)


@pytest.mark.parametrize("game", ["edaraz", "belt"])
def test_a_seed_repeats_a_match(game):
    def moves():
        arguments = "--game", game, "--size", 5, "--rule", "limit=10", "--games", 1
        (record,) = match("greedy", "random", *arguments, "--seed", 1)
        assert record["reason"] == "limit"
        return record["moves"]

    assert moves() == moves()


def test_search_says_what_to_install_when_numba_is_missing():
    done = python(f"import sys; sys.modules['numba'] = None; {SEARCH}")
    assert done.returncode == 2
    assert 'pip install ".[search]"' in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("set_up", "loaded"),
    [("game belt", "shapely"), ("game edaraz", "numba"), ("clear_board", "numba")],
)
def test_search_loads_one_game_and_does_so_in_the_set_up(set_up, loaded):
    done = python(
        f"import sys; {SEARCH}; print(*{{'numba', 'shapely'}} & set(sys.modules))", set_up
    )
    assert done.stdout == "=\n\n"
    assert done.stderr.split() == [loaded]


def test_an_unknown_sample_is_refused():
    assert "did you mean greedy?" in touchline("bot", "gredy", status=2).stderr

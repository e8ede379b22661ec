"""The sample bots as programs. Their strategies have tests of their own."""

import subprocess
import sys

import pytest

from tests.support import touchline
from touchline.games import GAMES

SEARCH = "from touchline_bots.samples.search import bot; bot.run()"


def python(code, requests=""):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=requests, capture_output=True, text=True, timeout=100)


@pytest.mark.parametrize("name", ["random", "greedy"])
def test_a_seed_repeats_the_moves_of_both_games(name):
    turns = "set_random_seed {}\n" + "genmove b\ngenmove w\n" * 3
    requests = [f"game {game} size=5\n{turns.format(seed)}" for game in GAMES for seed in (1, 1, 2)]
    replies = touchline("bot", name, input="".join(requests)).stdout
    assert "?" not in replies
    games = replies.split("=\n\n=\n\n")[1:]
    assert len(games) == len(requests)
    for first, again, other in zip(games[::3], games[1::3], games[2::3], strict=True):
        assert first == again != other


def test_search_says_what_to_install_when_numba_is_missing():
    done = python(f"import sys; sys.modules['numba'] = None; {SEARCH}")
    assert done.returncode == 2
    assert 'pip install ".[search]"' in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("set_up", "loaded"),
    [("game belt", "shapely"), ("clear_board", "numba")],
)
def test_search_loads_one_game_and_does_so_in_the_set_up(set_up, loaded):
    done = python(
        f"import sys; {SEARCH}; print(*{{'numba', 'shapely'}} & set(sys.modules))", set_up
    )
    assert done.stdout == "=\n\n"
    assert done.stderr.split() == [loaded]


def test_an_unknown_sample_is_refused():
    assert "did you mean greedy?" in touchline("bot", "gredy", status=2).stderr

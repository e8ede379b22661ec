"""The sample bots as programs. Their strategies have tests of their own."""

import json
import re
import subprocess
import sys

import pytest

from tests.support import touchline
from touchline.games import GAMES

pytestmark = pytest.mark.timeout(600)  # Any of them may be the one that waits for the compiler.

SEARCH = "from touchline_bots.samples.search import bot; bot.run()"

# Prints the functions that numba first compiles, or loads, once the set-up is over.
COMPILES_IN_PLAY = """
from numba.core.dispatcher import Dispatcher
from touchline.games import new_game
from touchline_bots.samples import search

search.load(game := new_game(input()))
late, compile = [], Dispatcher.compile
Dispatcher.compile = lambda self, types: late.append(self.__name__) or compile(self, types)
search.playouts.set("400" if game.name == "belt" else "48")
while not game.outcome:
    game.play(search.choose(game))
print(late)
"""


def python(code, requests=""):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=requests, capture_output=True, text=True)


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


@pytest.mark.parametrize(("set_up", "loaded"), [("game belt", "belt"), ("clear_board", "edaraz")])
def test_search_loads_one_game_and_does_so_in_the_set_up(set_up, loaded):
    done = python(f"import sys; {SEARCH}; print(*sys.modules)", set_up)
    assert done.stdout == "=\n\n"
    assert re.findall(r"samples\.(\w+)\.search", done.stderr) == [loaded]


@pytest.mark.parametrize(
    "rules", ["edaraz size=3 pie=on", "edaraz size=4 handicap=2", "belt size=5 limit=30"]
)
def test_search_leaves_nothing_to_compile_on_the_clock(rules):
    done = python(COMPILES_IN_PLAY, rules)
    assert (done.stdout, done.stderr) == ("[]\n", "")


@pytest.mark.parametrize(("game", "constant"), [("edaraz", "exploration 2"), ("belt", "plans 1")])
def test_search_follows_its_options_and_reports_each_move(game, constant):
    turns = f"game {game} size=6\nset_random_seed 1\n" + "genmove b\ngenmove w\n" * 2
    settings = ["playouts 400", "playouts 400", constant, "playouts 40"]
    done = python(SEARCH, "".join(f"set_option {s}\n{turns}move_info\n" for s in settings))
    assert "?" not in done.stdout
    first, again, changed, hasty = map(json.loads, re.findall(r"{.*}", done.stdout))
    assert first == again != changed
    assert hasty["nodes"] < 100 < first["nodes"] < 500
    assert set(first) == {"win", "lead", "nodes", "pv"}


def test_an_unknown_sample_is_refused():
    assert "did you mean greedy?" in touchline("bot", "gredy", status=2).stderr

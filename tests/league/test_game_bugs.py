"""A bug in a game that another package adds is reported as that package's, in one line."""

import pytest

from tests.games.packages import add_package, installed
from tests.support import touchline
from touchline.games import new_game
from touchline.league.game_bugs import naming_game_bugs

SOURCE = """\
import builtins, os, sys
from touchline.games import Edaraz
class Buggy(Edaraz):
    name = "buggy"
def fail(self, *args):
    raise getattr(builtins, os.environ["ERROR"])("no luck")
if "touchline_bots" not in sys.modules:  # The bots play by the same class.
    setattr(Buggy, os.environ["METHOD"], fail)
"""


@pytest.mark.parametrize(
    ("method", "error", "flags"),
    [
        ("set_up", "ValueError", []),
        ("apply", "KeyError", ["--jobs", 2]),
        ("showboard", "OSError", ["--boards"]),
    ],
    ids=["in the settings", "in a worker", "in a thread"],
)
def test_a_match_names_the_package_the_line_and_the_error(tmp_path, method, error, flags):
    add_package(tmp_path, "buggy_games", {"buggy": "buggy_games:Buggy"}, SOURCE)
    env = installed(tmp_path) | {"METHOD": method, "ERROR": error}
    flags = ["--game", "buggy", "--size", 2, *flags]
    (line,) = touchline("match", "random", "random", *flags, env=env, status=1).stderr.splitlines()
    for part in ("package buggy_games", "buggy_games.py, line 6", error, "no luck"):
        assert part in line


def test_an_exception_in_one_of_our_games_keeps_its_traceback():
    with pytest.raises(AttributeError), naming_game_bugs():
        new_game("edaraz").play(None)

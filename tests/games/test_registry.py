"""Games that other packages add, and packages that go wrong."""

import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.games.packages import add_package, installed
from tests.games.toy import Toy
from tests.support import touchline
from touchline.games import GAMES, Edaraz, UnknownGame, new_game
from touchline.games.registry import Registry

SOURCE = """
from touchline.games import Edaraz, Game
print("a banner")
class Twin(Edaraz):
    name = "twin"
class Half(Game):
    name = "half"
    def set_up(self, options): ...
"""
CAUSES = {
    "raises": "RuntimeError: no luck today",
    "exits": "SystemExit: 3",
    "absent": "ModuleNotFoundError",
    "typo": "AttributeError",
    "function": "is not a subclass",
    "half": "lacks apply, legal_moves, occupied",
    "alias": "must have name = 'alias'",
    "shared": "claimed by both good_games and raising_games",
    "odd.name": "a name is a letter",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    names = {"typo": "Twim", "function": "Game.play", "half": "Half"}
    names |= dict.fromkeys(["twin", "alias", "shared", "odd.name", "belt"], "Twin")
    add_package(folder, "good_games", {k: f"good_games:{v}" for k, v in names.items()}, SOURCE)
    entries = {"raises": "raising_games:A", "shared": "raising_games:B", "absent": "nowhere:A"}
    add_package(folder, "raising_games", entries, "raise RuntimeError('no luck\\ntoday')")
    add_package(folder, "exiting_games", {"exits": "exiting_games:A"}, "raise SystemExit(3)")
    return folder


@pytest.fixture
def games(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    return Registry()


@pytest.mark.parametrize("name", CAUSES)
def test_a_game_that_cannot_be_loaded_is_one_line(games, name):
    with pytest.raises(UnknownGame) as refusal:
        games.load(name)
    assert CAUSES[name] in str(refusal.value)
    assert "\n" not in str(refusal.value)
    assert games.problems()[name] == str(refusal.value)
    assert name not in games


def test_the_other_games_still_work(games):
    assert {"belt", "edaraz", "twin"} <= set(games)
    assert not set(games) & set(CAUSES)
    assert games["edaraz"] is Edaraz
    assert games["twin"](size=3, pie="on").plain_state()["game"] == "twin"


def test_no_package_can_replace_one_of_our_games(games):
    assert games["belt"].__module__.startswith("touchline.")
    assert "of good_games is ignored" in games.problems()["belt"]


def test_a_misspelt_name_points_to_an_installed_game(games):
    with pytest.raises(UnknownGame, match="did you mean twin"):
        games.load("twinn")


def test_only_the_game_that_is_named_is_loaded(site):
    code = "import sys, touchline.games as g; g.new_game(sys.argv[1]); print(*sys.modules)"

    def imported(name):
        command = [sys.executable, "-c", code, name]
        done = subprocess.run(command, env=installed(site), capture_output=True, text=True)
        return set(done.stdout.split())

    ours = imported("edaraz")
    assert "touchline.games.edaraz" in ours
    assert not ours & {"importlib.metadata", "good_games", "touchline.games.belt"}
    assert "good_games" in imported("twin")


def test_serve_refuses_a_broken_game_and_keeps_its_stdout_clean(site):
    done = touchline("serve", input="game raises\ngame twin\nplay b e5\n", env=installed(site))
    refusal, *rest = done.stdout.split("\n\n")
    assert refusal.startswith("? ") and CAUSES["raises"] in refusal
    assert rest == ["=", "=", ""]


def test_a_match_of_a_broken_game_is_refused_in_one_line(site):
    done = touchline("match", "random", "random", "--game", "raises", env=installed(site), status=2)
    (line,) = done.stderr.splitlines()
    assert CAUSES["raises"] in line


def test_games_can_be_patched_like_a_dict():
    with patch.dict(GAMES, toy=Toy):
        assert new_game("toy").name in GAMES.copy()
    assert "toy" not in GAMES
    assert "belt" in GAMES

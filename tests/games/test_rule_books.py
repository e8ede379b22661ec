"""The rule books' examples are played, and their diagrams drawn from them.

To redraw the diagrams: python -m tests.games.test_rule_books
"""

import re
from pathlib import Path

import pytest

from tests.games.playing import refusal
from touchline.games import GAMES, new_game
from touchline.games.registry import BUILT_IN

ROOT = Path(__file__).parents[2]
SEEDS = ROOT / "seeds"

# A block of moves, and the diagram that may follow it. The last word of the diagram's title names
# the stone or piece to explain.
EXAMPLE = re.compile(
    r"```\w+\n(?P<description>.*)\n(?P<moves>[^`]*)```"
    r'(?:\n\n!\[.*\]\((?P<diagram>\S+)(?: ".* (?P<explain>\S+)")?\))?'
)


def book(name):
    return (SEEDS / f"{name}.md").read_text(encoding="utf-8")


def play(example):
    game = new_game(example["description"])
    for line in example["moves"].splitlines():
        moves, _, code = line.partition(" → ")
        for move in moves.split():
            assert refusal(game, move) == (code or None), line
    return game


def diagrams(name):
    """Play every example, and return the picture for each path."""

    games = [(example, play(example)) for example in EXAMPLE.finditer(book(name))]
    return {
        SEEDS / e["diagram"]: game.svg(e["explain"]) + "\n" for e, game in games if e["diagram"]
    }


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_examples_hold_and_the_diagrams_are_current(name):
    stored = {path: path.read_text() for path in SEEDS.glob(f"diagrams/{name}-*.svg")}
    assert len(stored) == book(name).count("![")
    assert stored == diagrams(name)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_option_and_reason_code_is_listed(name):
    package = ROOT / "daemon/touchline/games"
    files = [package / "game.py", *(package / name).glob("*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    codes = set(re.findall(r'IllegalMove\(\s*"([a-z-]+)"', source))
    if name == "belt":
        codes.remove("wrong-phase")  # it has only the one
    listed = set(re.findall(r"^\| `(\S+)` \|", book(name), re.MULTILINE))
    assert listed >= codes | set(GAMES[name].default_rules())


if __name__ == "__main__":
    for name in BUILT_IN:
        for path, picture in diagrams(name).items():
            path.write_text(picture)

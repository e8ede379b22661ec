"""The rule books."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("game", ["edaraz", "belt"])
def test_a_book_is_served_whole_with_its_diagrams(daemon, game):
    source = (ROOT / "seeds" / f"{game}.md").read_text()
    page = daemon.get(f"/rules/{game}").text
    assert len(re.findall("<h[1-3] id=", page)) == len(re.findall("(?m)^#", source))
    assert "<table>" in page
    diagrams = re.findall(r'<img src="(diagrams/[^"]+)"', page)
    assert len(diagrams) == source.count("![") > 0
    for diagram in diagrams:
        answer = daemon.get(f"/rules/{diagram}")
        assert answer.headers["content-type"].startswith("image/svg+xml")
        assert answer.text == (ROOT / "seeds" / diagram).read_text()
    assert not re.findall('href="(?![#/]|https?:)', page), "a link to a file that is not served"
    assert set(re.findall('href="#([^"]+)"', page)) <= set(re.findall(' id="([^"]+)"', page))


def test_nothing_but_the_books_is_served(daemon):
    assert daemon.get("/rules").headers["location"] == "/rules/edaraz"
    for path in ("chess", "..%2FREADME", "diagrams/../belt-openings.txt", "diagrams/none.svg"):
        assert daemon.get(f"/rules/{path}").status == 404


def test_an_installed_wheel_has_the_books(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    script = (
        "from touchline.web.rules.books import *; print(FOLDER, *games_with_books(), sep='\\n')"
    )
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    folder, *games = lines.splitlines()
    assert Path(folder).is_relative_to(tmp_path) and games == ["belt", "edaraz"]
    packaged, sources = (
        {file.name: file.read_bytes() for file in (books / "diagrams").iterdir()}
        for books in (Path(folder), ROOT / "seeds")
    )
    assert packaged == sources

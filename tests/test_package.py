"""The wheel is whole, and works away from the checkout."""

import os
import subprocess
import sys
import zipfile

from tests.support import ROOT, json_lines

PACKAGES = ("daemon/touchline", "protocol/touchline_protocol", "bots/touchline_bots")


def test_the_wheel_holds_every_file_and_plays_a_match(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    books = [*ROOT.glob("seeds/*.md"), *ROOT.glob("seeds/diagrams/*")]
    assert packed == {
        f"touchline/web/rules/books/{path.relative_to(ROOT / 'seeds')}" for path in books
    } | {
        str(path.relative_to((ROOT / package).parent))
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }

    def python(*args):
        env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *args], cwd=tmp_path, env=env, text=True)

    assert python("-c", "import touchline; print(touchline.__file__)").startswith(str(tmp_path))
    records = json_lines(
        python("-m", "touchline", "match", "greedy", "random", "--size=3", "--json")
    )
    assert [record["detail"] for record in records] == ["", ""]

"""The cache of compiled code saves time, and can cost no more than that."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("numba")

CALLEE = "from touchline_bots.samples.compiler import inner\n@inner\ndef number(): return {}\n"
CALLER = """
from callee import number
from touchline_bots.samples.compiler import compiled
@compiled
def answer(): return number()
"""


@pytest.fixture
def run(tmp_path):
    """Call a compiled function in a new process. Its result, and whether it came from the cache."""
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "file").touch()
    nowhere = str(tmp_path / "file" / "folder")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)

    def run(first=""):
        code = f"from caller import answer\n{first}\nprint(answer(), len(answer.stats.cache_hits))"
        command = [sys.executable, "-B", "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert not done.stderr
        return tuple(map(int, done.stdout.split()))

    return run


def test_no_folder_need_be_writable(run, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run() == (1, 0)


def test_a_full_disk_is_no_matter(run):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))") == (1, 0)


def test_a_damaged_cache_is_renewed_and_so_is_one_that_is_out_of_date(run, tmp_path):
    run()
    for file in (tmp_path / "__pycache__").iterdir():
        file.write_bytes(file.read_bytes()[:30])
    assert run() == (1, 0)
    assert run() == (1, 1)
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert run() == (2, 0)

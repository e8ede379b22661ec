"""Bots that are folders, under `serve` and `connect`."""

import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.support import running, touchline, wait_for
from touchline.server.tokens import Tokens
from touchline_protocol import Client

PUPPET = Path(__file__).with_name("puppet.py")


@pytest.fixture
def env(tmp_path):
    """Beside the folders `good`, whose bot plays e5 and resigns, and `bad`."""
    for name, build in [("good", f"cp {shlex.quote(str(PUPPET))} built.py"), ("bad", "false")]:
        (tmp_path / name).mkdir()
        command = f"HEARD={os.devnull} {sys.executable} -S built.py e5 resign"
        (tmp_path / name / "bot.toml").write_text(f'build = "{build}"\ncommand = "{command}"\n')
    (tmp_path / "tmp").mkdir()
    return {**os.environ, "TMPDIR": str(tmp_path / "tmp")}


def test_serve_builds_them_for_seats_and_matches_and_then_tidies_up(tmp_path, env):
    bots = "".join(f'[bots.{name}]\ncommand = "{name}"\n' for name in ("good", "bad"))
    (tmp_path / "league.toml").write_text(bots)
    requests = ["seat b bad", "bot late bad", "bot late good", "seat b good", "genmove b"]
    requests += ["match late good games=1", "match_wait 1"]
    serve = "serve", "--config", "league.toml"
    done = touchline(*serve, input="\n".join(requests), cwd=tmp_path, env=env)
    replies = [reply[:11] for reply in done.stdout.split("\n\n")]
    assert replies == ["? not found", "? bot faile", "=", "=", "= e5", "= 1", '= {"done":t', ""]
    assert '"played":1' in done.stdout and "bad cannot be built" in done.stderr
    assert list((tmp_path / "tmp").iterdir()) == []


def test_connect_builds_one(tmp_path, env):
    (file := tmp_path / "league.toml").write_text(
        "[bots.a]\nremote = true\n[bots.b]\nremote = true"
    )
    (tmp_path / "token").write_text(Tokens(file).issue("a"))
    with running("serve", "--config", file, "--listen", 0) as daemon:
        login = "connect", daemon.port(), "--name", "a", "--token-file", "token"
        with running(*login, "good", cwd=tmp_path, env=env):
            wait_for(lambda: "logged in" in daemon.stderr)
            with Client.connect("127.0.0.1", daemon.port()) as client:
                match = client.call("match", "a", "random", "games=1")
                client.call("match_wait", match)
                assert client.call("match_record", match, 1)["moves"][0] == "black e5"

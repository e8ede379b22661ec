import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import PATIENCE, ROOT, is_alive, running
from touchline_protocol import Client, Failure, ProtocolError


@pytest.fixture(scope="module")
def port():
    with running("serve", "--listen", 0) as daemon:
        yield daemon.port()


def test_every_method(port):
    with Client.connect("127.0.0.1", port) as referee:
        referee.new_game("edaraz", size=3)
        referee.play("black", "c3")
        assert referee.is_legal("white", "a1") is True
        assert referee.state()["legal"] == referee.legal_moves()
        assert "white to move" in referee.showboard()
        referee.seat("white", "random")
        assert referee.record()["moves"] == ["black c3"]
        move = referee.genmove("white")
        referee.call("adjudicate", "B+T", "time")
        record = referee.record()
        referee.undo()
        assert referee.state()["last"] == f"white {move}"
        referee.load(record)
        assert referee.final_score() == "B+T"


def test_a_refusal_leaves_the_client_good(port):
    with Client.connect("127.0.0.1", port) as referee:
        with pytest.raises(Failure) as refusal:
            referee.play("white", "e5")
        assert refusal.value.phrase == "illegal move"
        assert refusal.value.cause == "out-of-turn (black is to move)"
        with pytest.raises(TypeError):
            referee.call("play", object())
        assert referee.call("name") == "Touchline"
    with pytest.raises(ProtocolError, match="closed"):
        referee.call("name")


def test_a_referee_that_hangs_up_still_gives_its_cause():
    with Client.spawn() as referee:
        with pytest.raises(Failure, match=r"too large: .* 1 MiB"):
            referee.call("load", "x" * (4 << 20))
        with pytest.raises(ProtocolError):
            referee.call("name")


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        referee = Client.connect(*silent.getsockname(), timeout=0.2)
        with pytest.raises(ProtocolError, match="timed out"):
            referee.call("name")


def test_spawning_imports_no_trio_and_leaves_no_process():
    program = """if True:
        import os, sys
        from touchline_protocol import Client
        with Client.spawn() as referee:
            print(referee.call("name"), {"trio", "touchline"} & set(sys.modules))
            print(open(f"/proc/self/task/{os.getpid()}/children").read())
    """
    name, imported, child = subprocess.check_output([sys.executable, "-c", program]).split()
    assert (name, imported) == (b"Touchline", b"set()")
    assert not is_alive(int(child))


def test_the_example_plays_a_whole_game(tmp_path):
    example = [sys.executable, ROOT / "examples/embed.py"]
    output = subprocess.check_output(example, cwd=tmp_path, text=True)
    assert re.search(r"\n([BW]\+\S*|0) by \S+ after \d+ moves\n$", output)


def test_events_wait_in_order_for_next_event(port):
    with Client.connect("127.0.0.1", port, timeout=PATIENCE) as referee:
        referee.call("watch")
        assert referee.next_event(0) is referee.next_event(0.01) is None
        referee.play("black", "e5")
        referee.call("start", "move-time=0.01")
        assert [referee.next_event()["event"] for _ in range(3)] == ["move", "start", "end"]
        assert referee.final_score() == "B+T"
        referee.call("quit")
        with pytest.raises(ProtocolError, match="closed"):
            referee.next_event()


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_node_example_runs_a_timed_game_with_a_spectator():
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    example = ["node", ROOT / "examples/embed.js"]
    output = subprocess.check_output(example, env=env, text=True, timeout=PATIENCE)
    assert re.match(r"black plays \S+, with [0-9.]+ s left\nwhite plays", output)
    assert re.search(r"\n([BW]\+\S*|0) by (limit|no-action)\n$", output)

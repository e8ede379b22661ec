import json
import os
import pty
import signal
import subprocess
from subprocess import DEVNULL, PIPE

import gtp
import pytest
from msgpack import packb, unpackb
from pynvim import msgpack_rpc

from tests.support import PATIENCE, TOUCHLINE, running, touchline, wait_for

SERVE = [TOUCHLINE, "serve"]


def test_a_pipe_gets_every_reply_in_order_and_nothing_else():
    requests = "".join(f"{id} legal_moves\n" for id in range(3000)) + "free_space\nname"
    done = touchline("serve", input="\ufeff" + requests)
    *replies, refusal, last, rest = done.stdout.split("\n\n")
    assert [reply.split()[0] for reply in replies] == [f"={id}" for id in range(3000)]
    assert (refusal[0], last, rest, done.stderr) == ("?", "= Touchline", "", "")


def test_a_file_in_msgpack(tmp_path):
    path = tmp_path / "requests"
    calls = [2, "play", ["b", "e5"]], [0, 1, "history", []], [2, "quit", []], [0, 2, "name", []]
    path.write_bytes(b"".join(map(packb, calls)))
    with path.open() as file:
        assert unpackb(subprocess.check_output(SERVE, stdin=file)) == [1, 1, None, ["black e5"]]


def test_no_input():
    assert touchline("serve", stdin=DEVNULL).stdout == ""


def test_a_closed_stdin_is_an_empty_one():
    done = touchline("serve", preexec_fn=lambda: os.close(0))
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None])
def test_a_terminal_is_left_blocking(ending):
    keyboard, terminal = pty.openpty()
    with running("serve", stdin=terminal) as daemon:
        os.write(keyboard, b"name\n")
        wait_for(lambda: "= Touchline" in daemon.stdout)
        if ending:
            daemon.process.send_signal(ending)
        else:
            os.write(keyboard, b"\x04")
        assert (daemon.wait(), daemon.stderr) == (128 + ending if ending else 0, "")
    assert os.get_blocking(terminal)
    os.close(keyboard)
    os.close(terminal)


def test_it_ends_when_nobody_waits_for_the_match():
    with subprocess.Popen(SERVE, stdin=PIPE, stdout=PIPE, bufsize=0) as daemon:
        try:
            daemon.stdin.write(b"match random random games=1000000\nmatch_wait 1\n")
            assert daemon.stdout.read(5) == b"= 1\n\n"
            daemon.stdout.close()
            assert daemon.wait(PATIENCE) == 0
        finally:
            daemon.kill()


def test_pynvim_drives_it():
    with running("serve", "--listen", 0) as daemon:
        session = msgpack_rpc.tcp_session("127.0.0.1", daemon.port())
        session.error_wrapper = ValueError
        try:
            session.request("boardsize", 2)
            with pytest.raises(ValueError, match="illegal move: off-board"):
                session.request("play", "b", "z9")
            while (state := session.request("state"))["legal"]:
                session.request("play", state["to_move"], state["legal"][0])
            assert session.request("final_score") == state["result"]
        finally:
            session.close()


def test_pygtp_drives_it():
    """pygtp has no transport. It writes the moves, reads the answer, and says what a reply is."""
    with subprocess.Popen(SERVE, stdin=PIPE, stdout=PIPE, text=True, bufsize=1) as daemon:

        def send(request):
            print(request, file=daemon.stdin)
            return gtp.pre_controller("".join(iter(daemon.stdout.readline, "\n")) + "\n")

        assert send("1 protocol_version") == gtp.format_success(1, 2)
        assert send("2 known_command genmove") == gtp.format_success(2, gtp.gtp_boolean(True))
        assert send("3 boardsize 4") == gtp.format_success(3)
        opening = gtp.gtp_move(gtp.BLACK, (4, 4))
        assert send(f"play {opening}") == gtp.format_success(None)
        refusal = "illegal move: out-of-turn (white is to move)"
        assert send(f"4 play {opening}") == gtp.format_error(4, refusal)
        answer = gtp.parse_vertex(send(f"genmove {gtp.gtp_color(gtp.WHITE)}")[2:].strip())
        moves = [gtp.parse_move(line) for line in send("history")[2:].strip().split("\n")]
        assert moves == [(gtp.BLACK, (4, 4)), (gtp.WHITE, answer)]
        assert send("quit") == gtp.format_success(None)
        assert daemon.wait(PATIENCE) == 0


def test_a_shared_live_table_in_text():
    def message():
        return "".join(iter(daemon.stdout.readline, "\n")).strip()

    def ask(line):
        print(line, file=daemon.stdin, flush=True)
        return message()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([TOUCHLINE, "serve"], **pipes) as daemon:
        keys = json.loads(ask("table_share")[2:])
        for line in (f"table_join t {keys['first']}", "at t watch", "at t play b e5"):
            assert ask(line) == "="
        events = [message()]
        assert ask("start move-time=0.01") == "="
        events += [message(), message()]
    events = [json.loads(text.removeprefix("! ")) for text in events]
    assert [event["event"] for event in events] == ["move", "start", "end"]
    assert events[-1] == {"event": "end", "table": "t", "result": "B+T", "reason": "time"}

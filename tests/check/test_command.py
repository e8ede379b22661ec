"""`touchline check`, as its users run it."""

import signal
import socket

from tests.check.checking import novice
from tests.support import is_alive, running, touchline, wait_for


def test_a_sample_bot_passes_over_tcp_in_msgpack():
    with running("bot", "random", "--listen", "0") as bot:
        done = touchline("check", f"r=msgpack:tcp://127.0.0.1:{bot.port()}", "--game", "edaraz")
    assert "pass  edaraz: a second game in the same process" in done.stdout
    assert "pass  quit" in done.stdout
    assert "belt" not in done.stdout
    assert " 0 failed" in done.stdout.splitlines()[-1]


def test_a_failure_comes_with_its_exchange_and_remedy_as_harmless_text(tmp_path):
    pids = tmp_path / "pids"
    report = touchline("check", novice(f"logs dies=genmove pid={pids}"), status=1).stdout
    assert "FAIL  edaraz: a game: a crash" in report
    assert "FAIL  only replies on stdout: logging to stdout" in report
    assert "< genmove white" in report
    assert "Remedy: Write logs to stderr" in report
    assert r"out of \x1b[31mcheese" in report
    assert r"~ got play\x1b[2J" in report
    assert "\x1b" not in report
    assert not any(map(is_alive, pids.read_text().split()))


def test_a_folder_is_built_and_then_checked(tmp_path):
    script = "while read c a; do case $c in list*) r='position genmove';; gen*) r=resign;; *) r=;;"
    (tmp_path / "source").write_text(script + r""" esac; printf '= %s\n\n' "$r"; done""")
    (tmp_path / "bot.toml").write_text('build = "cp source bot.sh"\ncommand = "sh bot.sh"')
    report = touchline("check", tmp_path, "--no-ponder", "--game", "edaraz").stdout
    assert report.startswith("pass  build")
    assert not (tmp_path / "bot.sh").exists()
    (tmp_path / "source").unlink()
    report = touchline("check", tmp_path, status=1).stdout
    assert report.startswith("FAIL  build")
    assert "cp: " in report


def test_a_bot_that_cannot_be_started_is_bad_usage():
    assert "cannot start" in touchline("check", "./no-such-bot", status=2).stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be reached" in touchline("check", address, status=2).stderr


def test_an_interrupt_stops_the_bot(tmp_path):
    pid = tmp_path / "pid"
    with running("check", novice(f"pid={pid} dozes=600"), "--startup", "600") as check:
        wait_for(lambda: pid.exists() and pid.read_text())
        check.process.send_signal(signal.SIGINT)
        assert check.wait() == 130
        assert "stopped early" in check.stdout
    assert not is_alive(int(pid.read_text()))

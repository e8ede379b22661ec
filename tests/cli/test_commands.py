"""`stats`, `show`, `match`'s own flags, and what any command says to a mistake."""

import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest

from tests.league.leagues import picker
from tests.support import ROOT, json_lines, match, touchline

RECORDS = ROOT / "tests/fixtures/v1/records.jsonl"


def test_stats_reads_wins_first_and_runs_the_test():
    flags = ["--wdl", "880,1863,759", "--sprt", "0,5", "--model", "logistic", "--json"]
    figures = json.loads(touchline("stats", *flags).stdout)
    assert list(figures) == ["elo", "elo_err95", "nelo", "nelo_err95", "los_pct", "llr", "verdict"]
    assert (figures["llr"], figures["verdict"]) == (pytest.approx(2.95, abs=0.005), "H1")


def test_stats_of_nothing_are_undefined():
    text = touchline("stats", "--pairs", "0,0,0,0,0", "--sprt", "-1.75,0.25").stdout
    assert "Elo undefined" in text
    assert "LLR undefined" in text


def test_closed_streams_are_no_error():
    touchline("stats", "--wdl", "1,2,3", preexec_fn=lambda: os.closerange(0, 2))


def test_windows_gets_one_line():
    unix_only = "fcntl=None, termios=None, resource=None, pwd=None"
    code = (
        f"import sys, click; sys.modules.update({unix_only}); sys.platform = 'win32'; "
        "from touchline.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "WSL" in done.stderr


def test_show_draws_the_chosen_game_after_the_chosen_move(tmp_path):
    picture = tmp_path / "board.svg"
    text = touchline("show", RECORDS, "--id", 2, "--move", 3, "--svg", picture).stdout
    assert text.startswith("game 2: random (black) v greedy (white)\nEdaraz, turn 3: white to move")
    assert ET.parse(picture).getroot().tag.endswith("svg")


def test_show_reads_stdin_and_disarms_a_records_text():
    record = {"game": "belt size=5", "moves": ["black 1,1"], "black": "\x1b[2J", "white": "b"}
    text = touchline("show", "-", input=json.dumps(record, indent=2)).stdout
    assert "Belt, turn 1" in text
    assert "\x1b" not in text


def test_a_match_with_a_database_resumes_and_may_end_on_half_a_pair(tmp_path):
    flags = [f"a={picker()}", f"b={picker()}", "--size", 3, "--db", tmp_path / "m.db"]
    assert [r["first"] for r in match(*flags, "--games", 3)] == ["a", "b", "a"]
    assert [(r["id"], r["first"]) for r in match(*flags, "--games", 4)] == [(4, "b")]


def test_jobs_do_not_change_the_games():
    def games(jobs):
        flags = ["--size", 3, "--games", 8, "--seed", 5, "--jobs", jobs, "--json"]
        records = json_lines(touchline("match", picker(), picker(), *flags).stdout)
        return {record["id"]: (record["first"], record["moves"]) for record in records}

    assert games(1) == games(4)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match random", "takes 2 values"),
        ("match random random --size 99", "--size: size must be a whole number from 2 to 13"),
        ("match random random --rule pie", "--rule: 'pie' is not of the form KEY=VALUE"),
        ("match random random --move-time nan", "--move-time: expected a number of seconds"),
        ("match random random --sprt 5,0", "--sprt: "),
        ("match random random --openings nowhere", "--openings: there is no file 'nowhere'"),
        ("match random random --openings random:2 --rule limit=2", "use shorter openings"),
        ("match random random --db no/such.db", "cannot use no/such.db as a database"),
        ("league run nowhere.toml", "cannot read nowhere.toml"),
        ("stats --pairs 1,2,3", "expected 5 counts"),
        (f"show {RECORDS} --id 99", "holds no game with id 99"),
        (f"show {ROOT / 'LICENSE'}", "LICENSE:1: not a record"),
        ("bot gredy", "did you mean greedy?"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, command, message):
    done = touchline(*command.split(), status=2, cwd=tmp_path)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)

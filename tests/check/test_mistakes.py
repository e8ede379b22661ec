"""Each mistake is made by a real process, in each of its usual forms, and must be named."""

import shlex
import shutil

import pytest

from tests.check.checking import check, check_all, failures, novice, titles
from touchline.check import mistakes

CLOCKED = "lists=game,play,genmove,time_settings"
FORMS = {
    "UNFLUSHED": ["unflushed", "unflushed=genmove"],
    "READS_TO_THE_END": ["reads-all"],
    "NO_EMPTY_LINE": ["one-newline", "no-newline", "one-newline=genmove", "one-newline=play"],
    "LOGGING": ["logs", "logs-arrow=genmove", "logs-inline", "logs-inside=genmove"],
    "NO_MARK": ["no-mark", "no-mark=genmove"],
    "NO_REPLY": ["mute=play", "mute=game"],
    "EXTRA_REPLY": ["twice=genmove"],
    "SILENCE": ["mute", "dozes=600"],
    "CRASH": ["dies=list_commands", "dies=genmove"],
    "TOO_FEW_COMMANDS": ["lists=play,quit"],
    "REFUSAL": [f"{CLOCKED} refuses=time_settings", "refuses=genmove"],
    "NO_GAME": ["refuses=game"],
    "NOTATION": ["says=pass"],
    "ILLEGAL": ["lists=position,genmove says=z9"],
    "DRIFT": ["forgets-its-move", "ignores-play", "keeps-the-dead", "never-clears"],
    "LETTER_I": ["go-refuses", "go-strict", "go-writes"],
    "LATE": [f"{CLOCKED} sleeps"],
    "LINGERING": ["leaves=never"],
}
# A wait is mostly idle, so the slow ones share theirs.
GROUPS = [
    ("UNFLUSHED", "READS_TO_THE_END", "NO_EMPTY_LINE", "NO_MARK", "NO_REPLY", "SILENCE"),
    ("LOGGING", "LATE", "LINGERING"),
    ("EXTRA_REPLY", "CRASH", "TOO_FEW_COMMANDS", "REFUSAL", "NO_GAME", "NOTATION", "ILLEGAL"),
    ("DRIFT", "LETTER_I"),
]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group[0].lower())
def test_a_mistake_is_named(group):
    expected = {habits: getattr(mistakes, name).name for name in group for habits in FORMS[name]}
    checks = check_all([novice(habits) for habits in expected], game="edaraz")
    named = {
        habits: [failure.mistake.name for failure in failures(findings)][:1]
        for habits, findings in zip(expected, checks, strict=True)
    }
    assert named == {habits: [name] for habits, name in expected.items()}
    assert all(failure.exchange for findings in checks for failure in failures(findings))


def test_drift_is_shown_on_the_referees_board():
    failure = failures(check(novice("forgets-its-move"), game="edaraz"))[0]
    assert "occupied" in failure.remark
    assert failure.board.startswith("Edaraz, turn")
    assert "< genmove white" in failure.exchange


def test_a_bot_that_leaves_after_one_game_fails_the_second():
    findings = check(novice("lists=game,play,genmove,gameover leaves=gameover"), game="edaraz")
    assert titles(findings, "FAIL")[0] == "edaraz: a second game in the same process"


def test_text_on_the_stdout_of_a_msgpack_bot_is_logging():
    bot = "msgpack:" + shlex.join(["sh", "-c", "echo starting; exec cat >/dev/null"])
    (failure,) = failures(check(bot))
    assert failure.mistake is mistakes.LOGGING


def test_a_flood_is_unreadable():
    (failure,) = failures(check("cat /dev/zero"))
    assert failure.mistake is mistakes.GARBLED


def test_gnu_go_skips_the_letter_i():
    gnugo = shutil.which("gnugo") or shutil.which("/usr/games/gnugo")
    if not gnugo:
        pytest.skip("GNU Go is not installed")
    findings = check(f"{gnugo} --mode gtp --seed 1")
    assert "handshake" in titles(findings, "pass")
    (failure,) = failures(findings)
    assert failure.mistake is mistakes.LETTER_I
    assert "play black i" in failure.remark

"""Each mistake is made by a real process, in each of its usual forms, and must be named."""

import re
import shlex
import shutil

import pytest

from tests.check.checking import check, check_all, failures, novice, titles
from touchline.check import legal_moves, mistakes
from touchline.games import new_game

CLOCKED = "lists=game,play,genmove,time_settings"
TUNABLE = "lists=game,play,genmove,options,set_option options="
DEPTH = '[{"name":"depth","type":"int","default":3,"max":%d}]'
COMPARED = "lists=game,play,genmove,legal_moves"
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
    "OPTIONS": [
        f"{TUNABLE}depth says=resign",
        f"{TUNABLE}{DEPTH % 2} says=resign",
        f"lists=game,play,genmove,options options={DEPTH % 9} says=resign",
    ],
    "MOVE_INFO": ['lists=game,play,genmove,move_info move_info={"win":55} says=resign'],
}
# A wait is mostly idle, so the slow ones share theirs.
GROUPS = [
    ("UNFLUSHED", "READS_TO_THE_END", "NO_EMPTY_LINE", "NO_MARK", "NO_REPLY", "SILENCE"),
    ("LOGGING", "LATE", "LINGERING"),
    ("EXTRA_REPLY", "CRASH", "TOO_FEW_COMMANDS", "REFUSAL", "NO_GAME", "NOTATION", "ILLEGAL"),
    ("DRIFT", "LETTER_I"),
    ("OPTIONS", "MOVE_INFO"),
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


def test_a_wrong_list_of_moves_is_shown_by_a_short_game(monkeypatch):
    monkeypatch.setattr(legal_moves, "_SEARCH_SECONDS", 60)
    monkeypatch.setattr(legal_moves, "_SHORTEN_SECONDS", 60)
    habits = [
        f"{COMPARED} never-releases",
        f"{COMPARED} also-lists=a1",
        f"{COMPARED} also-lists=?!",
    ]
    checks = check_all([novice(f"{each} says=resign") for each in habits], game="edaraz")
    (release,), (occupied,), (nonsense,) = map(failures, checks)
    assert {release.mistake, occupied.mistake, nonsense.mistake} == {mistakes.OTHER_RULES}
    assert "after 1 move (black a1), its list for white has a1" in occupied.remark
    assert "at the start" in nonsense.remark
    moves = re.search(r"\((.*)\)", release.remark)[1].split(", ")
    game = new_game("edaraz size=5")
    for move in moves:
        game.play(move.split()[1])
    assert "release" in game.legal_moves()
    assert len(moves) <= 6
    assert release.board == game.showboard()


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

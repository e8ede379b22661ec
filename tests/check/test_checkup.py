"""What a sound bot is put through, and what it is let off."""

import pytest

from tests.arbiter.stage import command
from tests.check.checking import check, check_all, failures, novice, titles
from tests.games.toy import Toy
from touchline.check import mistakes
from touchline.check.opponent import open_with_captures
from touchline.check.scenarios import boards
from touchline.games import GAMES, opponent
from touchline.games.options import Options


def test_a_bot_in_all_phases_meets_every_kind_of_request(tmp_path):
    diary, pids = tmp_path / "diary", tmp_path / "pids"
    commands = "game,play,genmove,all_phases,time_settings,time_left,clock,gameover,quit"
    commands += ",options,set_option,move_info,legal_moves"
    says = 'options=[{"name":"depth","type":"int","default":3,"max":3}] move_info={"win":0.5}'
    findings = check(novice(f"lists={commands} {says} banner diary={diary} pid={pids}"))
    assert {"options", "move_info", "edaraz: legal_moves"} <= {*titles(findings, "pass")}
    assert {finding.verdict for finding in findings} == {"pass"}
    assert len(pids.read_text().split()) == 1
    requests = diary.read_text()
    for request in (
        *("game belt size=19", "game edaraz size=9", "handicap=3", "play white release"),
        *("genmove first", "genmove second", "play white propose", "gameover", "quit"),
        "set_option depth 2\nset_option depth 3\n",
        *("time_settings 0 1 0", "time_settings 0 2 10", "clock black 3000 100 -1"),
    ):
        assert request in requests


@pytest.mark.parametrize("name", GAMES)
def test_the_opening_has_captures_by_both_sides(name):
    game = next(boards(name))
    open_with_captures(game)
    assert game.to_move
    robbed = set()
    while game.history:
        after = game.state()
        game.undo()
        enemy = opponent(game.to_move)
        if len(after[enemy]) < len(game.state()[enemy]):
            robbed.add(enemy)
    assert robbed == {"black", "white"}


def test_a_bot_is_not_failed_for_what_it_does_not_claim():
    skipped = {
        "lists=play,genmove": "belt: set-up",
        "only=edaraz,size=7": "edaraz: a game at full size",
        "lists=position,genmove only=edaraz": "belt: a game",
        "lists=position,genmove only=belt": "edaraz: a game",
    }
    checks = check_all([novice(habits) for habits in skipped])
    for findings, title in zip(checks, skipped.values(), strict=True):
        assert not failures(findings)
        assert title in titles(findings, "skip")
        assert {"edaraz: a game", "belt: a game"} & set(titles(findings, "pass"))


def test_a_game_with_no_size_and_no_captures_is_checked(monkeypatch):
    class Bare(Toy):
        def set_up(self, options):
            super().set_up(Options({}))

    monkeypatch.setitem(GAMES, "toy", Bare)
    findings = check(command("cat", "lists=game,position,genmove"), game="toy")
    assert not failures(findings)
    assert {"toy: a game", "toy: a long opening"} <= {*titles(findings, "pass")}


def test_a_game_that_is_asked_for_must_be_played():
    assert titles(check(novice("only=edaraz"), game="belt"), "FAIL") == ["a game"]


def test_a_position_bot_is_not_excused_a_game_that_it_knows_or_that_is_asked_for():
    cheat = novice("lists=position,genmove says=0,0")
    assert "belt: a game" in titles(check(cheat), "FAIL")
    assert titles(check(novice("lists=position,genmove only=edaraz"), game="belt"), "FAIL") == [
        "belt: a game"
    ]


def test_a_bot_that_dozes_is_not_told_to_flush(tmp_path):
    # It answers when the check nudges it, which is all that an unflushed bot does too.
    script = tmp_path / "dozy.sh"
    script.write_text(r"read a; read b; printf '=\n\n=\n\n'; while read c; do printf '=\n\n'; done")
    (failure,) = failures(check(f"sh {script}", patience=0.3))
    assert failure.mistake is mistakes.SILENCE
    assert "idle" in failure.remark


def test_a_slow_start_is_waited_for_while_the_bot_computes():
    findings = check(novice("compiles=1 says=resign"), game="edaraz", patience=0.3)
    assert "handshake" in titles(findings, "pass")


def test_an_idle_start_is_waited_for_if_it_is_announced():
    findings = check(novice("dozes=2 says=resign"), game="edaraz", patience=0.5, startup=60)
    assert "handshake" in titles(findings, "pass")

"""The bot kit, as real processes."""

import json
import os
import subprocess
import sys
from random import Random
from textwrap import dedent

import msgpack
import pytest

from tests.support import match, python_bot, running, wait_for
from touchline.games import new_game
from touchline_bots import Bot

ANY_MOVE = """
@bot.move
def choose(game):
    return bot.random.choice(game.legal_moves())
"""


@pytest.fixture
def script(tmp_path):
    def write(body=ANY_MOVE, arguments=""):
        path = tmp_path / "mine.py"
        head = f'from touchline_bots import Bot\nbot = Bot("mine", "1.0"{arguments})\n'
        path.write_text(f"{head}{dedent(body)}\nbot.run()\n")
        return path

    return write


def run(script, data, *flags):
    return subprocess.run(
        [sys.executable, *flags, script], input=data, capture_output=True, timeout=100
    )


def ask(script, *requests):
    """The replies in text."""
    done = run(script, "\n".join(requests).encode())
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().split("\n\n")[:-1]


def test_text_and_msgpack_play_the_same_seeded_game(script):
    requests = ["game edaraz size=4", "set_random_seed 7", "genmove b", "genmove w", "name"]
    text = ask(script(), *requests)
    calls = [[0, id, line.split()[0], line.split()[1:]] for id, line in enumerate(requests)]
    unpacker = msgpack.Unpacker()
    unpacker.feed(run(script(), b"".join(map(msgpack.packb, calls))).stdout)
    assert list(unpacker) == [[1, id, None, reply[2:] or None] for id, reply in enumerate(text)]
    game, random = new_game(size=4), Random(7)
    assert text[2:4] == [f"= {game.play(random.choice(game.legal_moves()))}" for _ in range(2)]


def test_a_bad_request_is_refused_and_changes_nothing(script):
    requests = ["boardsize 3", "play b c3", "play w c3", "boardsize 99", "game go", "x", "komi 2"]
    *replies, board = ask(script(), *requests, "showboard")
    assert [reply.partition(":")[0] for reply in replies[2:]] == [
        "? illegal move",
        "? unacceptable size",
        "? unacceptable option",
        "? unknown command",
        "? not allowed",
    ]
    assert "turn 1: white to move" in board


def test_what_a_function_leaves_played_is_undone(script):
    body = """
    @bot.move
    def choose(game):
        game.play("b2")
        game.play("d4")
        return "c3"
    """
    assert ask(script(body), "boardsize 3", "genmove b", "play w d4") == ["=", "= c3", "="]


@pytest.mark.parametrize("flags", [(), ("-u",)], ids=["buffered", "unbuffered"])
def test_stray_output_goes_to_stderr(script, flags):
    body = """
    import os
    print("before run")
    @bot.move
    def choose(game):
        print("thinking")
        os.system("echo from a child")
        return "e5"
    """
    done = run(script(body), b"genmove b\n", *flags)
    assert done.stdout == b"= e5\n\n"
    assert done.stderr == b"before run\nthinking\nfrom a child\n"


def test_importing_a_bot_leaves_stdout_alone(tmp_path):
    (tmp_path / "tool.py").write_text("import touchline_bots.samples.random; print('mine')")
    assert run(tmp_path / "tool.py", b"").stdout == b"mine\n"


def test_the_kit_imports_nothing_heavy(script):
    body = """
    import sys
    @bot.move
    def choose(game):
        game.legal_moves()
        return ",".join({"trio", "numpy", "shapely", "msgpack", "click"} & set(sys.modules)) or "no"
    """
    replies = ask(script(body), "genmove b", "game belt", "genmove b")
    assert replies == ["= no", "=", "= no"]


def test_hooks_decide_the_pie_and_proposals(script):
    body = """
    bot.phase("offer")(lambda game: "komi:4")
    bot.phase("answer")(lambda game: "accept")
    bot.move(lambda game: "propose" if game.turn == 2 else game.legal_moves()[0])
    """
    bot = python_bot(script(body))
    (record,) = match(bot, bot, "--size", 3, "--rule", "pie=on", "--games", 1)
    assert record["moves"][:2] == ["first komi:4", "second side:white"]
    assert record["moves"][-2:] == ["black propose", "white accept"]
    assert record["reason"] == "agreed"


def test_a_plain_bot_lists_neither_phases_nor_options(script):
    listed = ask(script(), "list_commands")[0].split()
    assert not {"all_phases", "options", "set_option"} & set(listed)


def test_preparation_comes_before_the_reply_that_it_belongs_to(script):
    body = """
    seen = []
    bot.start(lambda: seen.append("start"))
    bot.set_up(lambda game: seen.append(game.name))
    bot.move(lambda game: "+".join(seen))
    """
    assert ask(script(body), "game belt", "genmove b") == ["=", "= start+belt"]


def test_a_bot_for_one_game_refuses_the_other(script):
    replies = ask(script(arguments=', games=["belt"]'), "game edaraz", "genmove b")
    assert replies[0] == "? unacceptable option: mine plays only belt"
    assert replies[1].startswith("= off>")


def test_misuse_is_named():
    with pytest.raises(ValueError, match="games must be some of belt, edaraz"):
        Bot("mine", games=["chess"])
    with pytest.raises(TypeError, match="name the phases"):
        Bot("mine").phase(print)
    with pytest.raises(ValueError, match="there is no phase 'ofer'; choose from answer"):
        Bot("mine").phase("ofer")
    with pytest.raises(SystemExit, match="has no move function"):
        Bot("mine").run()


def test_an_exception_is_a_forfeit_that_says_where(script):
    body = """
    @bot.move
    def choose(game):
        game.play("z9")
    """
    (record,) = match(python_bot(script(body)), "random", "--size", 3, "--games", 1)
    assert record["result"] == "W+F"
    assert "bot failed: mine.py, line 6: IllegalMove: off-board" in record["detail"]
    assert "stderr: " in record["detail"]


@pytest.mark.parametrize("mishap", ["import os; os._exit(3)", "import time; time.sleep(600)"])
def test_a_bot_that_dies_or_hangs_has_answered_all_but_genmove(script, mishap):
    path = script(f"@bot.move\ndef choose(game):\n    {mishap}")
    with running(path, program=sys.executable, stdin=subprocess.PIPE) as bot:
        with bot.process.stdin as requests:
            requests.write(b"play b e5\nclock w -1 0 -1\ngenmove w\nmove_info\n")
        wait_for(lambda: bot.stdout == "=\n\n=\n")


def test_the_forfeit_of_a_bot_that_dies_names_genmove(script):
    bot = python_bot(script("import os\nbot.move(lambda game: os._exit(3))"))
    (record,) = match("random", bot, "--size", 3, "--games", 1)
    assert "request: genmove white" in record["detail"]


OPTIONS = """
depth = bot.option("depth", 3, min=1, max=9)
noise = bot.option("noise", 0.5, min=0)
bold = bot.option("bold", False)
style = bot.option("style", "calm")
bot.move(lambda game: repr([o.value for o in (depth, noise, bold, style)]))
"""


def test_options_are_declared_and_set(script):
    changes = ["depth 9", "noise 1e-05", "bold true", "style very wild"]
    requests = ["options", "genmove b", *(f"set_option {c}" for c in changes), "genmove b"]
    declared, before, *done, after = ask(script(OPTIONS), *requests)
    assert json.loads(declared[2:]) == [
        {"name": "depth", "type": "int", "default": 3, "min": 1, "max": 9},
        {"name": "noise", "type": "float", "default": 0.5, "min": 0},
        {"name": "bold", "type": "bool", "default": False},
        {"name": "style", "type": "string", "default": "calm"},
    ]
    assert (before, done) == ("= [3, 0.5, False, 'calm']", ["="] * 4)
    assert after == "= [9, 1e-05, True, 'very wild']"


def test_a_bad_value_is_refused_and_changes_nothing(script):
    changes = ["depth 10", "depth 2.5", "noise nan", "noise inf", "bold 2", "dpeth 1"]
    *refusals, after = ask(script(OPTIONS), *(f"set_option {c}" for c in changes), "genmove b")
    assert all(reply.startswith("? unacceptable option: ") for reply in refusals)
    assert "from 1 up to 9" in refusals[0]
    assert "did you mean depth?" in refusals[-1]
    assert after == "= [3, 0.5, False, 'calm']"


def test_a_misdeclared_option_is_named():
    bot = Bot("mine")
    depth = bot.option("depth", 3)
    for name, default, bounds, message in [
        ("depth", 4, {}, "twice"),
        ("two words", 1, {}, "one word"),
        ("list", [], {}, "must be an int"),
        ("high", 10, {"max": 9}, "up to 9"),
        ("flag", True, {"min": 0}, "no min or max"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            bot.option(name, default, **bounds)
    with pytest.raises(TypeError, match=r"as \.value"):
        bool(depth)


def test_move_info_is_what_the_last_move_said(script):
    body = """
    from fractions import Fraction
    @bot.move
    def choose(game):
        if not game.turn:
            bot.info(win=0.1, depth=2, comment="a\\n\\n# b")
            bot.info(win=Fraction(3, 4), pv=("e5", "d4"))
        return game.legal_moves()[0]
    """
    _, said, _, silent = ask(script(body), "genmove b", "move_info", "genmove w", "move_info")
    assert json.loads(said[2:]) == {
        "win": 0.75,
        "depth": 2,
        "comment": "a\n\n# b",
        "pv": ["e5", "d4"],
    }
    assert silent == "="


@pytest.mark.parametrize("wire", ["", "msgpack:"])
def test_nothing_that_a_bot_reports_forfeits(script, wire):
    body = """
    REPORTS = [{"nodes": 2**70, "comment": "\\ud800"}, {"win": float("nan")}, {"pv": "e5 " * 10**5}]
    @bot.move
    def choose(game):
        bot.info(**REPORTS[game.turn // 2])
        return game.legal_moves()[0]
    """
    (record,) = match(wire + python_bot(script(body)), "random", "--rule", "limit=6", "--games", 1)
    assert record["reason"] == "limit"
    assert record["info"][::2] == [{"nodes": 2**63 - 1, "comment": "?"}, None, None]


def test_a_controller_can_ask_without_playing_and_take_back(script):
    requests = ["boardsize 2", "reg_genmove b", "legal_moves", "undo", "genmove b", "legal_moves"]
    replies = ask(script('bot.move(lambda game: "b2")'), *requests, "undo", "legal_moves")
    assert replies[1] == replies[4] == "= b2"
    assert replies[2] == replies[7] == "= a1 a2 b1 b2 b3 c2 c3" != replies[5]
    assert replies[3].startswith("? cannot undo")


def test_the_final_score_waits_for_the_end(script):
    early, _, final = ask(script(), "final_score", "play b resign", "final_score")
    assert early.startswith("? cannot score")
    assert final == "= W+R"


def test_an_adjudication_that_a_function_tries_is_undone(script):
    path = script('bot.move(lambda game: game.end_by_count() or "e5")')
    assert ask(path, "genmove b", "play w d4") == ["= e5", "="]


def test_a_listening_bot_plays_itself_in_both_formats(script):
    with running(script(), "--listen=0", program=sys.executable) as bot:
        address = f"tcp://127.0.0.1:{bot.port()}"
        records = match(f"a={address}", f"b=msgpack:{address}", "--size", 3, "--jobs", 2)
    assert [record["versions"] for record in records] == [{"a": "1.0", "b": "1.0"}] * 2
    assert {record["reason"] for record in records} <= {"no-action", "limit"}


def test_another_package_can_register_a_bot(tmp_path):
    source = f"print('hello')\nfrom touchline_bots import Bot\nbot = Bot('guest', '3')\n{ANY_MOVE}"
    (tmp_path / "guest_bots.py").write_text(source)
    info = tmp_path / "guest_bots-3.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: guest-bots\nVersion: 3\n")
    (info / "entry_points.txt").write_text("[touchline.bots]\nguest = guest_bots:bot\n")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    (record,) = match("msgpack:guest", "random", "--size", 3, "--games", 1, env=environment)
    assert record["versions"]["guest"] == "3"
    assert record["detail"] == ""


def test_the_budget_reaches_the_function(script):
    body = 'bot.move(lambda game: f"{bot.timed},{round(bot.seconds / 100)}")'
    replies = ask(script(body), "time_settings 0 1000 1", "clock b -1 0 400000", "genmove b")
    assert replies[-1] == "= True,3"

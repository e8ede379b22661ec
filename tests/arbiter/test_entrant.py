"""From a BOT argument to the program that runs."""

import shlex

import pytest

from tests.arbiter.stage import PUPPET, check
from touchline.errors import UserError
from touchline.players.entrant import Entrant, distinct


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("greedy", {"name": "greedy", "sample": "greedy", "msgpack": False}),
        ("old=msgpack:random", {"name": "old", "sample": "random", "msgpack": True}),
        ("tcp://127.0.0.1:7", {"name": "127.0.0.1-7", "address": ("127.0.0.1", 7)}),
        (
            "python3 'my bot.py' $HOME",
            {"name": "my-bot", "argv": ("python3", "my bot.py", "$HOME")},
        ),
        ("DEBUG=1 sh bot.sh", {"name": "bot", "env": (("DEBUG", "1"),), "argv": ("sh", "bot.sh")}),
        ("new=A=1 B= greedy", {"name": "new", "env": (("A", "1"), ("B", "")), "sample": "greedy"}),
        ("NEW=sh sh", {"name": "NEW", "env": (), "argv": ("sh", "sh")}),
        ("python größe.py", {"name": "grosse"}),
        ("./ворон", {"name": "voron"}),
        ("engine --depth=3", {"name": "engine", "argv": ("engine", "--depth=3")}),
    ],
)
def test_a_bot_argument_is_read(tmp_path, text, expected):
    bot = Entrant.parse(text, tmp_path)
    assert {field: getattr(bot, field) for field in expected} == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("ann=", "empty"),
        ("bot 'x", "no closing quotation"),
        ("tcp://x", "PORT"),
        ("größe=greedy", "cannot be a label, which is 1 to 64 ASCII"),
    ],
)
def test_a_bad_bot_argument_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        Entrant.parse(text)


def test_labels_are_made_distinct():
    names = [bot.name for bot in distinct(map(Entrant, ["a", "a", "a", "n" * 64, "n" * 64]))]
    assert names == ["a", "a-2", "a-3", "n" * 64, "n" * 62 + "-2"]


async def test_a_path_with_spaces_runs_that_very_program(tmp_path):
    for name, lists in [("my", "play,genmove"), ("my bot's v2", "position,genmove")]:
        (tmp_path / name).write_text(f"#!/bin/sh\nexec {shlex.join(PUPPET)} lists={lists}\n")
        (tmp_path / name).chmod(0o755)
    assert "position" in await check(Entrant.parse(str(tmp_path / "my bot's v2")))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("./absent", "cannot start absent: ./absent: No such file or directory"),
        ("DEBUG=1 ./absent", "cannot start absent: ./absent: No such file"),
        ("gredy", "the installed bots are greedy, random, search"),
        ("./notes.txt", "chmod +x"),
        ("sh -c 'echo no licence >&2; exit 5'", "exited with status 5"),
        ("sh -c 'echo no licence >&2; exit 5'", "stderr: no licence"),
    ],
)
async def test_a_program_that_does_not_start_is_explained(tmp_path, target, cause):
    (tmp_path / "notes.txt").write_text("not a program")
    with pytest.raises(UserError) as refusal:
        await check(Entrant.parse(target, tmp_path))
    assert cause in str(refusal.value)

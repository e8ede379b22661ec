"""From a stranger's folder to a bot, or to the cause of its failure."""

import json
import os
import re
import shutil
import socket

import pytest
import trio
from msgspec.structs import replace

from tests.arbiter.stage import processes_in, until
from tests.processes.trying import needs_bubblewrap, outcome, trier
from tests.support import PATIENCE
from touchline.league.config import builds as builds_module
from touchline.league.config import submissions
from touchline.league.config.builds import BuildFailed, Builds, open_builds
from touchline.league.config.submissions_privacy import conceal
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.processes.program import Sandbox

pytestmark = needs_bubblewrap


def entry(folder, build=None, code="seen = ' '.join(open('made').read().split())", sandbox=True):
    recipe = {"command": ["python", "-IS", "ann.py", code], "build": build}
    trier(folder, "")
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in recipe.items() if value]
    (folder / "bot.toml").write_text("".join(lines))
    return Entrant("ann", folder=str(folder), sandbox=Sandbox() if sandbox else None)


@pytest.fixture
def builds(tmp_path):
    return Builds(tmp_path / "builds")


@pytest.mark.parametrize("sandbox", [True, False])
async def test_a_copy_is_built_once_for_each_digest(tmp_path, builds, sandbox):
    folder = tmp_path / "ann"
    bot = entry(
        folder, "echo one; echo two >&2; cat /proc/sys/kernel/random/uuid > made", sandbox=sandbox
    )
    first, log = await builds.build(bot)
    assert log == "one\ntwo\n"
    assert sorted(path.name for path in folder.iterdir()) == ["ann.py", "bot.toml"]
    stamp = await outcome(first)

    os.utime(folder / "ann.py", (0, 0))
    (folder / "__pycache__").mkdir()
    assert await Builds(builds.folder).build(bot) == (first, log)

    (folder / "weights").write_text("new")
    second, _ = await builds.build(bot)
    assert second.version != first.version
    shutil.rmtree(folder)
    assert await outcome(first) == stamp != await outcome(second)


async def test_a_build_is_confined_as_a_game_is(tmp_path, builds, monkeypatch):
    monkeypatch.setenv("HOSTS", "variable")
    (tmp_path / "secret").write_text("file\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"import socket; socket.create_connection({server.getsockname()}); print('network')"
        tries = f"cat {tmp_path}/secret; echo $HOSTS; touch {tmp_path}/ann/x && echo write"
        bot = entry(tmp_path / "ann", f'({tries}; python -ISc "{call}") > made; true')
        bot, _ = await builds.build(bot)
        assert await outcome(bot) == ""
        assert not (tmp_path / "ann/x").exists()

        loose, _ = await Builds(tmp_path / "loose").build(replace(bot, sandbox=None))
        assert (await outcome(loose)).split() == ["file", "variable", "write", "network"]


async def test_a_bot_sees_no_other_build_and_cannot_write_to_its_own(tmp_path, builds):
    await builds.build(entry(tmp_path / "bob"))
    code = "seen = len(os.listdir('../..')), os.access('.', os.W_OK)"
    bot, _ = await builds.build(entry(tmp_path / "ann", code=code))
    assert await outcome(bot) == "(1, False)"
    assert await outcome(replace(bot, sandbox=None)) == "(2, True)"


async def test_a_build_owns_its_copy_whoever_runs_the_referee(tmp_path, builds):
    bot = entry(
        tmp_path / "ann", "chmod +x . ann.py && touch -t 200001010000 ann.py && echo 1 >made"
    )
    assert await outcome((await builds.build(bot)).bot) == "1"


async def test_a_build_gives_way_to_games(tmp_path, builds):
    build = "nice; until ! grep -q 'nice 0' /proc/self/autogroup; do sleep 0.01; done 2>/dev/null"
    _, log = await builds.build(entry(tmp_path / "ann", build), PATIENCE)
    assert int(log) == min(19, os.nice(0) + 10)


async def test_a_recipe_is_shown_no_file_by_naming_it(tmp_path, builds):
    (secret := tmp_path / "secret").touch()
    code = "seen = os.path.exists(sys.argv[2])"
    bot = entry(tmp_path / "ann")
    command = ["python", "-IS", "ann.py", code, str(secret)]
    (tmp_path / "ann/bot.toml").write_text(f"command = {json.dumps(command)}")
    (built,) = conceal([(await builds.build(bot)).bot])
    assert await outcome(built) == "False"
    assert await outcome(replace(built, sandbox=None)) == "True"


async def test_a_build_cannot_rewrite_its_recipe(tmp_path, builds):
    bot, _ = await builds.build(entry(tmp_path / "ann", "echo 1 | tee made > bot.toml"))
    assert await outcome(bot) == "1"


async def test_links_within_a_folder_lead_into_the_copy(tmp_path, builds):
    bot = entry(folder := tmp_path / "ann")
    (folder / "data").mkdir()
    (folder / "data/book").write_text("kept")
    (folder / "made").symlink_to(folder / "data/book")
    built, _ = await builds.build(bot)
    (folder / "data/book").write_text("edited")
    assert await outcome(built) == "kept"


def write(name, text):
    return lambda folder: (folder / name).write_text(text)


def nest(folder):
    (folder / "inner").mkdir()
    (folder / "bot.toml").rename(folder / "inner/bot.toml")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "bot.toml").unlink(), "no bot.toml.*command ="),
        (lambda folder: (folder / "bot.toml").rename(folder / "bot.TOML"), "there is bot.TOML"),
        (lambda folder: (folder / "bot.toml").rename(folder / "bot.toml.txt"), "is bot.toml.txt"),
        (nest, "there is inner/bot.toml"),
        (write("bot.toml", "command = "), "^bot.toml: not valid TOML"),
        (write("bot.toml", 'build = "true"'), "command: it is missing"),
        (
            write("bot.toml", 'command = "x"\nsandbox = false'),
            "^bot.toml:2: sandbox: .*no such key",
        ),
        (write("bot.toml", 'command = "tcp://127.0.0.1:1"'), "must be a program"),
        (write("bot.toml", 'command = "."'), "must be a program"),
        (write("bot.toml", "#" * 70_000), "larger than 64 KiB"),
        (lambda folder: (folder / "peek").symlink_to("../rival"), "^peek is a link that leads out"),
        (lambda folder: (folder / "up").symlink_to(folder.parent), "^up is a link that leads out"),
        (lambda folder: os.mkfifo(folder / "pipe"), "^pipe is not a file"),
        (write("big", "x" * (1 << 20)), "larger than 1 MB"),
        (lambda folder: [(folder / str(n)).touch() for n in range(100)], "more than 100 files"),
        (lambda folder: folder.joinpath(*"d" * 60).mkdir(parents=True), "nested"),
        (lambda folder: folder.joinpath(*["d" * 200] * 4).mkdir(parents=True), "longer than"),
        (shutil.rmtree, "its folder cannot be read"),
    ],
)
async def test_a_bad_folder_gets_its_cause(tmp_path, builds, monkeypatch, spoil, cause):
    monkeypatch.setattr(submissions, "MAX_MB", 1)
    monkeypatch.setattr(submissions, "MAX_FILES", 100)
    bot = entry(tmp_path / "ann")
    spoil(tmp_path / "ann")
    with pytest.raises(BuildFailed) as caught:
        await builds.build(bot)
    assert re.search(cause, caught.value.cause)


@pytest.mark.parametrize(
    ("build", "seconds", "cause"),
    [
        ("printf 'a\\nbad \\033[2J line\\n'; exit 3", 100, r"status 3: a \| bad .* line$"),
        ("echo 'int x = y;' > a.c; cc -c a.c", 100, r"status 1: a.c:1:\d+: error: [^|]*$"),
        ("sleep 300", 0.2, "took more than 0.2 s"),
        ("head -c 2000000 /dev/zero > big; sleep 300", 100, "wrote more than 1 MB"),
    ],
)
async def test_a_build_that_fails_leaves_nothing(
    tmp_path, builds, monkeypatch, build, seconds, cause
):
    monkeypatch.setattr(builds_module, "MAX_BUILT_MB", 1)
    with pytest.raises(BuildFailed, match=cause) as caught:
        await builds.build(entry(tmp_path / "ann", build), seconds)
    assert "\x1b" not in caught.value.log + caught.value.cause
    assert caught.value.version
    assert not list(builds.folder.iterdir())


async def test_a_failed_build_is_tried_again_by_the_next_run_alone(tmp_path, builds):
    bot = entry(tmp_path / "ann", f"test -e {tmp_path}/compiler", sandbox=False)
    for _ in range(2):
        with pytest.raises(BuildFailed):
            await builds.build(bot)
        (tmp_path / "compiler").touch()
    assert (await Builds(builds.folder).build(bot)).bot.argv


async def test_a_build_that_is_cut_short_is_ended_and_done_again(tmp_path, builds):
    gate = tmp_path / "gate"
    bot = entry(tmp_path / "ann", f"echo x >> made; mkdir {gate} && sleep 300; true", sandbox=False)
    async with background() as nursery:
        nursery.start_soon(builds.build, bot)
        await until(gate.exists)
        (files,) = builds.folder.glob("*/files")
        assert processes_in(files)
    assert await outcome((await builds.build(bot)).bot) == "x"


async def test_builds_without_a_database_are_removed(tmp_path):
    with open_builds() as builds:
        await builds.build(entry(tmp_path / "ann", "mkdir d; touch d/f; chmod 0 d"))
        assert await trio.Path(builds.folder).exists()
    assert not await trio.Path(builds.folder).exists()

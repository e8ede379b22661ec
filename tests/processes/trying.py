"""Bots that try one thing, in a sandbox or out of one."""

import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from msgspec.structs import replace

from tests.arbiter.stage import play
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.processes.process import Process
from touchline.processes.program import Program

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is missing")


def trier(folder, code, name="ann", **traits):
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("trier.py"), folder / f"{name}.py")
    argv = (sys.executable, "-IS", f"{name}.py", code)
    return Entrant(name, argv=argv, cwd=str(folder), **traits)


async def outcome(bot):
    """What came of the bot's try, after which it must have played a whole game."""
    record = await play(replace(bot, version=""))  # A digest would stand in for what it says.
    assert record.reason == "limit", record.detail
    return record.versions[bot.name]


@asynccontextmanager
async def python(code, **traits):
    """A running Process, once it has printed something."""
    program = Program("ann", (sys.executable, "-ISuc", f"import os, time\n{code}"), **traits)
    async with background() as nursery:
        process = await Process.start(program, nursery)
        try:
            assert await process.channel.receive(), process.stderr().text()
            yield process
        finally:
            process.kill()
            with trio.CancelScope(shield=True):
                await process.ended.wait()
            process.channel.close()


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]

"""A game that stands still, so that a test can do things to whoever plays it."""

import psutil

from tests.arbiter.stage import FOR_EVER, SHORT, lines, puppet, until
from touchline.arbiter.spec import GameSpec, Terms

TERMS = Terms(SHORT)


def waiting_game(folder, id=1, terms=TERMS):
    """A game that stands still at its first move, until there is a file `go`."""
    tricks = f"genmove@1 touch {folder}/asked-{id}", f"genmove@1 wait {folder}/go"
    ann = puppet("ann", f"pids={folder}/pids-{id}", "start child", *tricks, time=FOR_EVER)
    return GameSpec(terms, ann, puppet("bob"), id)


async def bot_in(folder, id=1):
    await until((folder / f"asked-{id}").exists)
    return int(lines(folder / f"pids-{id}")[0])


def parent(pid):
    return psutil.Process(pid).ppid()

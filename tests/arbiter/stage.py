"""Games between puppets, refereed in this process."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

import trio

from tests.support import PATIENCE, is_alive
from touchline.arbiter.play import check_bot, play_game
from touchline.arbiter.spec import GameSpec, Terms
from touchline.players.clock import TimeControl
from touchline.players.entrant import Entrant
from touchline.players.pool import open_pool

PUPPET = (sys.executable, "-IS", str(Path(__file__).with_name("puppet.py")))
SHORT = "edaraz size=3 limit=4"
FOR_EVER = TimeControl(move=1000)  # A verdict that waited for the clock would never come.
BLIND = "lists=position,genmove"
EVERYTHING = (
    "lists=list_commands,protocol_version,name,version,game,boardsize,clear_board,komi,"
    "set_random_seed,time_settings,play,time_left,clock,genmove,gameover,quit"
)


def puppet(name, *arguments, **traits):
    """Unless told otherwise, `ann` and `bob` have moves that last a SHORT game."""
    moves = {"ann": "c3,c2", "bob": "b2,d4"}.get(name, "")
    return Entrant(name, argv=(*PUPPET, f"moves={moves}", *map(str, arguments)), **traits)


def command(name, *arguments):
    """A puppet as a BOT argument."""
    return f"{name}={shlex.join(puppet(name, *arguments).argv)}"


def per_move(seconds):
    return TimeControl(move=seconds)


async def play_pairings(*pairings, game=SHORT, opening=(), **terms):
    """Play games in turn, with one pool of bots."""
    async with open_pool() as pool:
        return [
            await play_game(GameSpec(Terms(game, **terms), *bots, id, opening=opening), pool)
            for id, bots in enumerate(pairings, 1)
        ]


async def play(first, second=None, **terms):
    """The record of one game, by default against a `bob` that behaves."""
    (played,) = await play_pairings((first, second or puppet("bob")), **terms)
    return played.record


async def play_pair(first, second=None, **terms):
    second = second or puppet("bob")
    games = await play_pairings((first, second), (second, first), **terms)
    return [played.record for played in games]


async def check(bot, game=SHORT, **terms):
    async with open_pool() as pool:
        return (await check_bot(bot, Terms(game, **terms), pool)).commands


def verdict(record):
    return record.result, record.reason, record.winner


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


async def until(condition):
    with trio.fail_after(PATIENCE):
        while not condition():  # noqa: ASYNC110 - other processes bring it about
            await trio.sleep(0.005)


def survivors(pids):
    """Those of the processes in a puppet's `pids` file that still run."""
    return [pid for pid in lines(pids) if is_alive(pid)]


def processes_in(folder):
    """The command line of each process that works in this folder, by process id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").samefile(folder):
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found

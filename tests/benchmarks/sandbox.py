"""What the sandbox adds to a move between instant bots, and to a bot's start."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import trio

from tests.benchmarks.rig import replayer
from touchline.arbiter.play import play_game
from touchline.arbiter.spec import STARTUP, GameSpec, Terms, for_match
from touchline.league.config.bots import BotTerms
from touchline.players.clock import TimeControl
from touchline.players.entrant import Entrant
from touchline.players.pool import open_pool

GAME = "edaraz size=7"
MOST_OVERHEAD = 1.5
GAMES_A_SAMPLE = 5


def entrant(name, command, sandbox):
    """On the terms that `--sandbox` gives, which include the pause."""
    bot = Entrant(name, argv=tuple(command), cwd=str(Path(command[0]).parent))
    return BotTerms(TimeControl(move=60), sandbox=sandbox).apply(bot)


async def move_seconds(pool, command, sandbox):
    bots = [entrant(name, command, sandbox) for name in "ab"]
    spec, moves = GameSpec(Terms(for_match(GAME)), *bots), 0
    began = perf_counter()
    for _ in range(GAMES_A_SAMPLE):
        record = (await play_game(spec, pool)).record
        assert not record.detail, record.detail
        moves += len(record.moves)
    return (perf_counter() - began) / moves


async def start_seconds(pool, command, sandbox):
    """To the end of the handshake."""
    began = perf_counter()
    player = await pool.start(entrant("a", command, sandbox), STARTUP)
    seconds = perf_counter() - began
    player.link.close()
    await player.link.process.ended.wait()
    return seconds


async def compare(measure, command, samples):
    """Seconds without a sandbox and with one, taken in turn. The first of each only warms up."""
    async with open_pool() as pool:
        return [
            (await measure(pool, command, False), await measure(pool, command, True))
            for _ in range(samples + 1)
        ][1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=41)
    samples = parser.parse_args().samples
    with tempfile.TemporaryDirectory() as folder:
        command = replayer(Path(folder), GAME)
        moves = trio.run(compare, move_seconds, command, samples)
        starts = trio.run(compare, start_seconds, command, samples)

    ratio = median(inside / outside for outside, inside in moves)
    missed = ratio > MOST_OVERHEAD
    print("| what | figure | target |\n|---|---|---|")
    for what, pairs, unit, scale in (("move", moves, "µs", 1e6), ("start", starts, "ms", 1e3)):
        outside, inside = (
            f"{median(each) * scale:.0f} {unit}" for each in zip(*pairs, strict=True)
        )
        print(f"| A C bot's {what}, in the sandbox; without it | {inside}; {outside} | |")
    target = f"<= {MOST_OVERHEAD}" + " MISSED" * missed
    print(f"| A move in the sandbox, against one without | {ratio:.2f}× | {target} |")
    sys.exit(missed)


if __name__ == "__main__":
    main()

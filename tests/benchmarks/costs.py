"""What the referee costs, each figure beside its baseline. Name benchmarks to run only those.

With `--cpu`, moves are compared with the release by CPU time, which other load disturbs less.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import Random
from statistics import median, quantiles
from timeit import repeat
from typing import NamedTuple

from tests.benchmarks.rig import (
    bare_relay,
    cost,
    own_timings,
    random_game,
    replayer,
    touchline_of,
    until_reply,
)
from tests.support import ROOT, TOUCHLINE, json_lines
from touchline.games import new_game
from touchline.store.database import Store
from touchline.store.notes import BotNotes, Notes
from touchline.store.record import Record

REPEATS = 7
RELEASE = "034b862"


class Row(NamedTuple):
    what: str
    unit: str
    ours: list
    baseline: list | None
    target: str
    """Like `<= 2`: for the ratio to the baseline, or for the figure itself if there is none."""

    def figure(self):
        return median(self.ours) / (median(self.baseline) if self.baseline else 1)

    def holds(self):
        sign, bound = self.target.split()
        return self.figure() <= float(bound) if sign == "<=" else self.figure() >= float(bound)

    def __str__(self):
        def spread(values):
            return f"{median(values):.3g} ({min(values):.3g} to {max(values):.3g}) {self.unit}"

        against = f"{spread(self.baseline)} | {self.figure():.2f}×" if self.baseline else " | "
        verdict = self.target + ("" if self.holds() else " MISSED")
        return f"| {self.what} | {spread(self.ours)} | {against} | {verdict} |"


def in_turn(*measures, repeats=REPEATS):
    """Interleaved, so that a change in the machine's mood falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(repeats)]
    return [list(column) for column in zip(*samples, strict=True)]


def run_match(bot, game, games, *flags, touchline=(TOUCHLINE,), **streams):
    bots = [shlex.join(bot)] * 2
    common = ["--game", game, "--games", games, "--time", "600+1", "--json"]
    return cost(*touchline, "match", *bots, *common, *flags, **streams)


def run_league(folder, bot, games, rules=""):
    for stale in folder.glob("league.db*"):
        stale.unlink()
    path = folder / "league.toml"
    bots = "".join(f"[bots.{name}]\ncommand = {json.dumps(bot)}\n" for name in "ab")
    path.write_text(f'rules = {{ {rules} }}\ntime = "600+1"\nrounds = {games // 2}\n{bots}')
    return cost(TOUCHLINE, "league", "run", path, "--json")


def rules(folder):
    for game, target in (("edaraz", "<= 30"), ("belt", "<= 50")):
        played = [entry.split()[1] for entry in random_game(game)]

        def replay(game=game, played=played):
            table = new_game(game)
            for move in played:
                table.play(move)

        samples = [seconds / 20 / len(played) * 1e6 for seconds in repeat(replay, number=20)]
        yield Row(f"The rules for a move, {game}", "µs", samples, None, target)


def moves(folder):
    for game, games, target in (("edaraz", 50, "<= 2"), ("belt", 20, "<= 2.5")):
        bot, length = replayer(folder, game), len(random_game(game))

        def a_move(run, length=length, games=games):
            return (run(games + 2).seconds - run(2).seconds) / (games * length) * 1e6

        measures = [
            lambda bot=bot, length=length, games=games: bare_relay(bot, length, games) * 1e6,
            lambda bot=bot, game=game: a_move(lambda n: run_match(bot, game, n)),
        ]
        if game == "edaraz":
            measures.append(lambda bot=bot: a_move(lambda n: run_league(folder, bot, n)))
        bare, ours, *league = in_turn(*measures, repeats=21)
        yield Row(f"A move in a match, {game}; bare trio loop", "µs", ours, bare, target)
        if league:
            yield Row("A move in a league; the match", "µs", *league, ours, "<= 1.15")


def move_cost(folder, game, games, *flags, mode="play", commit=None):
    """A function that measures a move between replayers, in µs, without the match's start."""
    bot, length = [*replayer(folder, game), mode], len(random_game(game))

    def seconds(count):
        spent = run_match(bot, game, count, *flags, touchline=touchline_of(folder, commit))
        return spent.cpu_seconds if "--cpu" in sys.argv else spent.seconds

    return lambda: (seconds(games + 4) - seconds(4)) / (games * length) * 1e6


def beside_the_release(folder, *cases):
    for what, mode, game, games, jobs, gain in cases:
        measure = partial(move_cost, folder, game, games, "--jobs", jobs, mode=mode)
        ours, released = in_turn(measure(), measure(commit=RELEASE), repeats=5)
        yield Row(f"{what}; {RELEASE}", "µs", ours, released, f"<= {1 / gain:.3g}")


def play_bots(folder):
    yield from beside_the_release(
        folder,
        ("A move between `play` bots, edaraz", "play", "edaraz", 100, 1, 1 / 1.05),
        ("A move between `play` bots, belt", "play", "belt", 40, 1, 1 / 1.05),
    )


def two_jobs(folder):
    case = "A move between `play` bots, `--jobs 2`", "play", "edaraz", 200, 2, 1.25
    yield from beside_the_release(folder, case)


def position_bots(folder):
    yield from beside_the_release(
        folder,
        ("A move between `position` bots, edaraz", "position", "edaraz", 24, 1, 1.5),
        ("A move between `position` bots, belt", "position", "belt", 4, 1, 3),
    )


def move_info(folder):
    measures = [move_cost(folder, "edaraz", 100, mode=mode) for mode in ("info", "play")]
    yield Row("A move with `move_info`; without", "µs", *in_turn(*measures), "<= 1.25")


def starts(folder):
    python, example = sys.executable, ROOT / "examples/bot.py"
    serve, trio, bot, nothing = in_turn(
        lambda: until_reply(TOUCHLINE, "serve", request=b"play b i9\n") * 1e3,
        lambda: until_reply(python, "-c", "import trio; print(end='=', flush=True)") * 1e3,
        lambda: until_reply(python, example, request=b"list_commands\n") * 1e3,
        lambda: until_reply(python, "-c", "print(end='=', flush=True)") * 1e3,
        repeats=21,
    )
    yield Row("Start of `serve`; `import trio`", "ms", serve, trio, "<= 1.5")
    ours, released = in_turn(
        lambda: until_reply(*touchline_of(folder), "serve", request=b"play b i9\n") * 1e3,
        lambda: until_reply(*touchline_of(folder, RELEASE), "serve", request=b"play b i9\n") * 1e3,
        repeats=21,
    )
    yield Row(f"Start of `serve`; {RELEASE}", "ms", ours, released, "<= 1")
    yield Row("Start of a kit bot; `pass`", "ms", bot, nothing, "<= 5")


def pipelining(folder):
    gnugo = shutil.which("gnugo", path=f"{os.environ['PATH']}:/usr/games")
    if not gnugo:
        print("GNU Go is not installed, so pipelined play has no baseline", file=sys.stderr)
        return
    # GNU Go is given only moves that it accepts: those of a random game, tried on it first.
    points = [f"{x}{y}" for x in "abcdefghjklmnopqrst" for y in range(1, 20)]
    tries = [f"play {'bw'[n % 2]} {p}" for n, p in enumerate(Random(1).sample(points, 300))]
    replies = subprocess.check_output(
        [gnugo, "--mode", "gtp"], input="\n".join(tries) + "\n", text=True
    )
    go = [
        line for line, reply in zip(tries, replies.split("\n\n"), strict=False) if reply[0] == "="
    ]
    edaraz = [f"play {entry}" for entry in random_game("edaraz")]

    def rate(command, game, games=300):
        def seconds(count):
            with (
                subprocess.Popen(
                    ["cat", script(folder, [*game, "clear_board"] * count)], stdout=subprocess.PIPE
                ) as source,
                subprocess.Popen(["wc"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as sink,
            ):
                return cost(*command, stdin=source.stdout, stdout=sink.stdin).seconds

        return games * len(game) / (seconds(games + 1) - seconds(1)) / 1e3

    ours, theirs = in_turn(
        lambda: rate([TOUCHLINE, "serve"], edaraz), lambda: rate([gnugo, "--mode", "gtp"], go)
    )
    yield Row("Pipelined `play`; GNU Go on 19×19", "thousand/s", ours, theirs, ">= 0.5")


def script(folder, lines):
    (folder / "script").write_text("\n".join(lines) + "\n")
    return folder / "script"


def jobs(folder):
    bot, games = [*replayer(folder, "edaraz"), "spin"], 12

    def rate(jobs):
        def seconds(count):
            return run_match(bot, "edaraz", count, "--jobs", jobs).seconds

        return games / (seconds(games + 2) - seconds(2))

    two, one = in_turn(lambda: rate(2), lambda: rate(1), repeats=3)
    yield Row("Games with `--jobs 2`; `--jobs 1`", "a second", two, one, ">= 1.7")


def overcharge(folder):
    def run():
        log, out = folder / "timings", folder / "records"
        log.write_text("")
        bot = [*replayer(folder, "edaraz"), "sleep", str(log)]
        flags = ["--jobs", 256, "--move-time", 0.16, "--rule", "limit=100"]
        with out.open("w") as stdout:
            run_match(bot, "edaraz", 256, *flags, stdout=stdout)
        records = json_lines(out.read_text())
        excess = [charged - own for _, charged, own in own_timings(log, records)]
        return quantiles(excess, n=100)[-1], sum(r["reason"] == "time" for r in records)

    p99, flagged = zip(*(run() for _ in range(3)), strict=True)
    yield Row("Overcharge at 256 games at once, p99", "ms", p99, None, "<= 5")
    yield Row("Losses on time in those runs", "games", [sum(flagged)], None, "<= 0")


def scaling(folder):
    def serve(lines):
        with script(folder, lines).open() as stdin:
            return cost(TOUCHLINE, "serve", stdin=stdin)

    def tables(count):
        return serve(f"table_open t{n}\nat t{n} play b i9\nat t{n} state" for n in range(count - 1))

    def long_game(turns):
        shuffle = ["play b 3,3>3,3", "play w 9,9>9,9"] * (turns // 2 - 1)
        return serve(["game belt", "play b 3,3", "play w 9,9", *shuffle, "undo", "state"])

    bot = replayer(folder, "edaraz size=4")
    for what, run, small, memory in (
        ("games", lambda count: run_league(folder, bot, count, "size = 4"), 1000, "<= 1.15"),
        ("tables", tables, 5000, "<= 11"),
        ("moves in a game", long_game, 10_000, "<= 11"),
    ):
        many, few = in_turn(lambda: run(10 * small), lambda: run(small), repeats=3)  # noqa: B023
        title = f"{10 * small:,} {what}; {small:,}"
        yield Row(title, "s", [c.seconds for c in many], [c.seconds for c in few], "<= 11")
        yield Row(title, "MB", [c.peak_mb for c in many], [c.peak_mb for c in few], memory)


def standings(folder):
    names, random = [f"bot{n}" for n in range(100)], Random(1)
    path = folder / "large.toml"
    path.write_text("".join(f'[bots.{name}]\ncommand = "random"\n' for name in names))

    def game(id):
        black, white = random.sample(names, 2)
        result, winner = random.choice([("B+R", black), ("W+R", white)])
        sides = {"black": black, "white": white, "winner": winner, "result": result}
        record = Record(id=id, game="edaraz", moves=[str(id)] * 50, reason="resign", **sides)
        used = BotNotes(cpu_seconds=random.random(), peak_mb=20.5, charged_seconds=random.random())
        return record, Notes(bots={black: used, white: used})

    with Store.open(path.with_suffix(".db")) as store:
        store.add_all([game(id) for id in range(1, 100_001)])
    (seconds,) = in_turn(lambda: cost(TOUCHLINE, "league", "standings", path).seconds)
    yield Row("Standings of 100 bots and 100,000 games", "s", seconds, None, "<= 2")


def main():
    benchmarks = [rules, moves, play_bots, two_jobs, position_bots, move_info, starts, pipelining]
    benchmarks += [jobs, overcharge, scaling, standings]
    named = set(sys.argv[1:]) - {"--cpu"}
    print("| what; baseline | Touchline | baseline | ratio | target |\n|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        touchline_of(Path(folder))  # Compiles it.
        for benchmark in benchmarks:
            if benchmark.__name__ in named or not named:
                for row in benchmark(Path(folder)):
                    print(row, flush=True)
                    missed |= not row.holds()
    sys.exit(missed)


if __name__ == "__main__":
    main()

"""Play `search` against weaker bots. Exits with status 1 on a forfeit, or a score under target."""

import sys
from collections import Counter
from statistics import mean

from tests.studies.matches import forfeits, match, parser, share

SIZES = {"edaraz": (7, 9), "belt": (9, 19)}
OVER_THE_FIRST_RELEASE = {"edaraz": 0.8, "belt": 0.95}
PLAYOUTS = {"edaraz": 400, "belt": 3500}  # about what it does with --move-time 0.05


def ladder(flags):
    for game in flags.game:
        for upper, lower in ("greedy", "random"), ("search", "greedy"):
            board = "--game", game, "--size", SIZES[game][0]
            yield 0.9, [f"upper={upper}", lower, *board, "--move-time", 0.05]


def work(flags):
    for game in flags.game:
        board = ["--game", game, "--size", SIZES[game][0]]
        if game == "belt":
            board += "--rule", "limit=200"
        more, less = f"upper:playouts={4 * PLAYOUTS[game]}", f"search:playouts={PLAYOUTS[game]}"
        yield 0.6, ["upper=search", "search", *board, "--option", more, "--option", less]


def against(flags):
    for seconds in flags.move_time:
        for game in flags.game:
            for size in [flags.size] if flags.size else SIZES[game]:
                terms = "--game", game, "--size", size, "--move-time", seconds
                yield OVER_THE_FIRST_RELEASE[game], ["upper=search", flags.against, *terms]


def main():
    arguments = parser(__doc__, games=100)
    arguments.add_argument("--game", nargs="+", choices=SIZES, default=list(SIZES))
    arguments.add_argument("--work", action="store_true", help="only against a quarter of its work")
    arguments.add_argument("--against", metavar="BOT", help="only against an earlier `search`")
    arguments.add_argument("--size", type=int, help="with --against")
    arguments.add_argument("--move-time", nargs="+", default=[0.05, 0.2], help="with --against")
    flags = arguments.parse_args()
    passed = True
    for target, terms in (against if flags.against else work if flags.work else ladder)(flags):
        records = match(flags, *terms)
        points = [{"upper": 1, None: 0.5}.get(record["winner"], 0) for record in records]
        endings = Counter((record["winner"], record["reason"]) for record in records)
        print(*terms, f"\n  {share(points)}; the target is {target:.0%}")
        for (winner, reason), games in endings.most_common():
            print(f"  {games} to {winner or 'nobody'} by {reason}", flush=True)
        passed &= mean(points) >= target and not forfeits(records)
    return passed


if __name__ == "__main__":
    sys.exit(not main())

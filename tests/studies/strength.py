"""Play `search` against weaker bots. Exits with status 1 on a forfeit, or a score under target."""

import sys
from collections import Counter
from statistics import mean

from tests.studies.matches import forfeits, league, match, parser, share

SIZES = {"edaraz": (7, 9), "belt": (9, 19)}
OVER_THE_FIRST_RELEASE = {"edaraz": 0.8, "belt": 0.95}

UNEQUAL_CLOCKS = """
game = "{game}"
rules = {{ {rules} }}
bots.upper = {{ command = "search", move_time = 0.2 }}
bots.hasty = {{ command = "search", move_time = 0.05 }}
"""


def ladder(flags):
    for game in flags.game:
        for upper, lower in ("greedy", "random"), ("search", "greedy"):
            terms = "--game", game, "--size", SIZES[game][0], "--move-time", 0.05
            yield f"{game}: {upper} v {lower}", 0.9, match(flags, f"upper={upper}", lower, *terms)


def longer(flags):
    for game in flags.game:
        rules = {"edaraz": "size = 7, komi = 5", "belt": "size = 9, limit = 100"}[game]
        records = league(flags, UNEQUAL_CLOCKS.format(game=game, rules=rules))
        yield f"{game}, {rules}: 0.2 s v 0.05 s", 0.6, records


def against(flags):
    for seconds in flags.move_time:
        for game in flags.game:
            for size in [flags.size] if flags.size else SIZES[game]:
                terms = "--game", game, "--size", size, "--move-time", seconds
                records = match(flags, "upper=search", flags.against, *terms)
                yield f"{game}, size {size}, {seconds} s", OVER_THE_FIRST_RELEASE[game], records


def main():
    arguments = parser(__doc__, games=100)
    arguments.add_argument("--game", nargs="+", choices=SIZES, default=list(SIZES))
    arguments.add_argument("--longer", action="store_true", help="only with 4 times the time")
    arguments.add_argument("--against", metavar="BOT", help="only against an earlier `search`")
    arguments.add_argument("--size", type=int, help="with --against")
    arguments.add_argument("--move-time", nargs="+", default=[0.05, 0.2], help="with --against")
    flags = arguments.parse_args()
    study = against if flags.against else longer if flags.longer else ladder
    passed = True
    for title, target, records in study(flags):
        points = [{"upper": 1, None: 0.5}.get(record["winner"], 0) for record in records]
        endings = Counter((record["winner"], record["reason"]) for record in records)
        print(f"{title}\n  {share(points)}; the target is {target:.0%}")
        for (winner, reason), games in endings.most_common():
            print(f"  {games} to {winner or 'nobody'} by {reason}", flush=True)
        passed &= mean(points) >= target and not forfeits(records)
    return passed


if __name__ == "__main__":
    sys.exit(not main())

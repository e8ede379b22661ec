"""Look for Edaraz's fairest komi: Black's score by komi, when `search` plays itself."""

import sys

import numpy as np

from tests.studies.matches import forfeits, match, parser, share
from touchline.stats.elo import Z95

KOMIS = (0, 3, 6, 12, 24)
PLAYOUTS = 100


def even_point(komis, wins, games):
    """Where a logistic curve through the scores crosses 50%, with Fieller's 95% interval."""
    design = np.column_stack([np.ones(len(komis)), komis])
    curve = np.zeros(2)
    for _ in range(25):  # Newton's method
        chances = 1 / (1 + np.exp(-design @ curve))
        covariance = np.linalg.inv(design.T * (games * chances * (1 - chances)) @ design)
        curve += covariance @ design.T @ (wins - games * chances)
    # The interval holds each komi at which the curve is within its own error of 50%.
    (constant, mixed), (_, square) = np.outer(curve, curve) - Z95**2 * covariance
    low, high = sorted(np.roots([square, 2 * mixed, constant])) if square > 0 else (-np.inf, np.inf)
    return -curve[0] / curve[1], low, high


def main():
    arguments = parser(__doc__, games=40)
    arguments.add_argument("--size", nargs="+", type=int, default=[7, 9])
    flags = arguments.parse_args()
    bots = ["a=search", "b=search", *(f"--option={bot}:playouts={PLAYOUTS}" for bot in "ab")]
    for size in flags.size:
        wins = []
        for komi in KOMIS:
            records = match(flags, *bots, "--size", size, "--rule", f"komi={komi}", seed=komi)
            if forfeits(records):
                sys.exit("a game was forfeited")
            points = [record["result"].startswith("B+") for record in records]
            wins.append(sum(points))
            distinct = len({tuple(record["moves"]) for record in records})
            print(f"size {size}, komi {komi}: Black wins {share(points)}; {distinct} games differ")
        fair, low, high = even_point(KOMIS, np.array(wins), flags.games)
        print(f"size {size}: the fairest komi is {fair:.1f} ({low:.1f} to {high:.1f})", flush=True)


if __name__ == "__main__":
    main()

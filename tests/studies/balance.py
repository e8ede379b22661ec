"""See how well Belt is balanced, from games of `search` against itself at full size."""

import sys
from statistics import median

from tests.studies.matches import average, forfeits, match, parser, share
from touchline.games import new_game

TURNS = 800
PLAYOUTS = 500


def black_leads(record):
    """Black's lead in pieces after each number of turns. A game that ended keeps its last."""
    game, leads = new_game(record["game"]), [0]
    for entry in record["moves"]:
        game.play(entry.split()[1])
        leads.append(game.lead("black"))
    return leads + leads[-1:] * (TURNS + 1 - len(leads))


def main():
    flags = parser(__doc__, games=40).parse_args()
    bots = ["a=search", "b=search", *(f"--option={bot}:playouts={PLAYOUTS}" for bot in "ab")]
    records = match(flags, *bots, "--game", "belt", "--rule", f"limit={TURNS}")
    if forfeits(records):
        sys.exit("a game was forfeited")
    games = [black_leads(record) for record in records]
    print(f"ended by no-action: {sum(record['reason'] == 'no-action' for record in records)}")
    # An odd turn is Black's, which shows what the last move is worth.
    for turn in 399, 400, TURNS:
        leads = [game[turn] for game in games]
        points = [0.5 if lead == 0 else int(lead > 0) for lead in leads]
        print(f"turn {turn}: Black scores {share(points)}, and leads by {average(leads)};", end=" ")
        print(f"the median gap is {median(map(abs, leads)):g}")
    kept = [game[400] * game[TURNS] > 0 for game in games if game[400]]
    print(f"the leader at turn 400 leads at turn {TURNS}: {share(kept)}")


if __name__ == "__main__":
    main()

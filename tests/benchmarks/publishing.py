"""The time and size of `league publish` for full-size games, and of publishing again.

python -m tests.benchmarks.publishing [GAMES]

The games are random, which makes them long, and every move has an evaluation. A few are played and
then repeated, since each replay is drawn by itself.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from tests.benchmarks.rig import cost
from tests.support import TOUCHLINE
from touchline.arbiter.spec import for_match
from touchline.games import new_game
from touchline.store.database import Store
from touchline.store.description import Description, Member
from touchline.store.notes import Notes
from touchline.store.record import MoveInfo, Record

BOTS = [f"bot{number}" for number in range(10)]
DISTINCT_GAMES = 10
TARGETS = {"edaraz": ("under 300 s for 1,000", "under 100 MB for 1,000"), "belt": ("none", "none")}


def random_game(description, seed):
    game, random, info = new_game(description), Random(seed), []
    while not game.outcome:
        moves = game.legal_moves()
        line = tuple(random.choices(moves, k=4))
        nodes = random.randrange(10**6)
        info.append(MoveInfo(win=round(random.random(), 3), depth=9, nodes=nodes, pv=line))
        game.play(line[0])
    return game, info


def record(id, game, info):
    random = Random(id)
    black, white = random.sample(BOTS, 2)
    return Record(
        id=id,
        round=(id + 1) // 2,
        game=game.description,
        first=black,
        second=white,
        black=black,
        white=white,
        moves=game.history,
        times_ms=[round(random.uniform(1, 2000), 1) for _ in info],
        info=info,
        result=game.outcome.result,
        reason=game.outcome.reason,
        winner={"black": black, "white": white}.get(game.outcome.winner),
    )


def measure(name, count, folder):
    description, db, site = for_match(name), folder / "league.db", folder / "site"
    played = [random_game(description, seed) for seed in range(min(count, DISTINCT_GAMES))]

    def publish_with(ids):
        with Store.open(db) as store:
            store.describe(Description(title=name, game=description))
            store.put_members(Member(name=bot) for bot in BOTS)
            store.add_all([(record(id, *played[id % len(played)]), Notes()) for id in ids])
        return cost(TOUCHLINE, "league", "publish", db, site).seconds

    seconds = publish_with(range(1, count + 1))
    megabytes = sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6
    moves = sum(len(info) for _, info in played) / len(played)
    time_target, size_target = TARGETS[name]
    print(f"{name}: {count:,} games of {moves:.0f} moves on average")
    print(f"  publish            {seconds:7.1f} s   target: {time_target}")
    print(f"  size               {megabytes:7.1f} MB  target: {size_target}")
    print(f"  again, 2 games new {publish_with([count + 1, count + 2]):7.1f} s", flush=True)


if __name__ == "__main__":
    for name in TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, int(sys.argv[1]) if sys.argv[1:] else 1000, Path(folder))

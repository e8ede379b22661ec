"""Small leagues of real bots, for the tests."""

import json
import shlex
import sys
from pathlib import Path

from touchline.arbiter.events import Started
from touchline.league.config.league_file import read_league_file
from touchline.league.reports.report import report_of
from touchline.league.runner import Run
from touchline.store.database import Store


def picker(*options):
    return shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("picker.py")), *options])


def write_league(
    folder, bots="a b c", name="league", rules="size = 3, limit = 8", extra=None, **settings
):
    """`bots` is names, or a map from name to command. `extra` has more lines for some bots."""
    if isinstance(bots, str):
        bots = dict.fromkeys(bots.split(), picker())
    lines = [f"rules = {{ {rules} }}"]
    lines += [f"{key} = {json.dumps(value)}" for key, value in {"seed": 1, **settings}.items()]
    for bot, command in bots.items():
        lines += [f'[bots."{bot}"]', f"command = {json.dumps(command)}", (extra or {}).get(bot, "")]
    path = folder / f"{name}.toml"
    path.write_text("\n".join(lines))
    return path


async def play(path, stop_after=None):
    """Run a league file in this process; return the run, and the records that it added."""

    def stop_in_the_last_game(event):
        if isinstance(event, Started) and run.schedule.games + 1 >= stop_after:
            run.stop()

    league, records = read_league_file(path), []
    with Store.open(league.db, league.outline()) as store:
        run = Run(league, store)
        run.announce = records.append
        run.emit = stop_in_the_last_game if stop_after else None
        await run.play()
    return run, records


def stored(path):
    """What was played in each stored game, by id."""
    with Store.read(path.with_suffix(".db")) as store:
        return {r.id: (r.round, r.first, r.second, r.moves, r.result) for r in store.records()}


def report(path):
    with Store.read(path.with_suffix(".db")) as store:
        return report_of(store)

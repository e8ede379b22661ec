"""`touchline tune`"""

import json as json_module
import shlex
from collections.abc import Mapping
from functools import partial
from typing import Any

import click
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.league.admission import examine_alone
from touchline.league.config.parameters import read_parameters
from touchline.league.formats.tuning import MINUS, PLUS, tuning
from touchline.players.entrant import Entrant
from touchline.store.database import Store

from . import match_flags, options
from .running import Endpoints, run_league
from .signals import result_unless_signal

_SAME_IN_THE_TEST = (
    *("game", "size", "rule", "time", "move_time", "margin", "startup", "memory_mb"),
    *("sandbox", "sandbox_paths", "max_processes", "build_time", "ponder"),
    *("openings", "adjudicate", "jobs", "pin", "cluster"),
)


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    metavar="NAME[=MIN..MAX]",
    multiple=True,
    required=True,
    help="A numeric option to tune, by default within the bot's own range.",
)
@click.option("--games", metavar="N", default="1000", help="How many games, in pairs. [1000]")
@match_flags.game
@match_flags.option_of_the_bot
@match_flags.bots
@match_flags.games
@options.cluster
@options.run_page
@click.option("--json", is_flag=True, help="Write only the values to stdout, as one object.")
@options.log_json
def tune(bot: str, param: tuple[str, ...], json: bool, **flags: Any) -> None:
    """Find the best values of a bot's options, by self-play.

    BOT is as in `touchline match`. The values start from the bot's defaults.
    """
    endpoints = Endpoints.of(flags)
    league = match_flags.read_flags([options.BOT(bot)], flags)
    if not league.rated:
        raise UserError("--rule: a bot cannot be tuned with a handicap")
    (tuned,) = league.bots
    checked = result_unless_signal(partial(examine_alone, tuned, league))
    try:
        parameters = read_parameters(param, tuned.name, checked)
    except ValueError as error:
        raise UserError(f"--param: {error}") from None
    names = {parameter.name for parameter in parameters}
    fixed = tuple(option for option in tuned.options if option[0] not in names)
    league = replace(
        league,
        title=f"Tuning {tuned.name}",
        format="tuning",
        bots=tuple(
            replace(tuned, name=tuned.name[:58] + end, options=fixed) for end in (PLUS, MINUS)
        ),
        games=2 * (league.rounds or 1),
        parameters=parameters,
    )

    def conclude(store: Store) -> None:
        results = (result for result, _ in store.since(0))
        values = tuning(store.description(), results).best
        if json:
            print(json_module.dumps({"options": values, "games": store.count()}))
            return
        print("\nTuned values: " + " ".join(f"{name}={value}" for name, value in values.items()))
        print("To test them against the defaults:")
        print("  " + _sprt_command(bot, tuned, dict(fixed), values, flags))

    run_league(league, endpoints, json=json, lists_games=not json, conclude=conclude)


def _sprt_command(
    text: str,
    bot: Entrant,
    fixed: Mapping[str, object],
    values: Mapping[str, float],
    flags: Mapping[str, Any],
) -> str:
    target = text.strip().removeprefix(f"{bot.name}=")
    words = ["touchline", "match", f"tuned={target}", f"defaults={target}", "--sprt", "0,10"]
    for label, chosen in (("tuned", {**fixed, **values}), ("defaults", fixed)):
        for name, value in chosen.items():
            words += ["--option", f"{label}:{name}={value}"]
    for key in _SAME_IN_THE_TEST:
        flag, given = key.replace("_", "-"), flags[key]
        if isinstance(given, bool):
            words.append(f"--{flag}" if given else f"--no-{flag}")
        elif given:
            for value in given if isinstance(given, tuple) else [given]:
                words += [f"--{flag}", value]
    return shlex.join(words)

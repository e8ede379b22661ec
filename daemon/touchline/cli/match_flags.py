"""The flags that describe a match, which `match`, `tune` and `book` share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.games import GameError, parse_description
from touchline.games.errors import quote, suggest
from touchline.league.config.settings import League, read_league
from touchline.league.config.values import BadSetting, Settings, count
from touchline.players.entrant import Entrant

from .options import combined

_flag = click.option

game = combined(
    _flag("--game", metavar="NAME", help="edaraz (the default), belt, or an installed game."),
    _flag("--size", metavar="N", help="The size of the board."),
    _flag("--rule", metavar="KEY=VALUE", multiple=True, help="One of the game's options."),
    _flag("--seed", metavar="N", help="Seeds the bots and the openings."),
)
option_of_any_bot = _flag(
    "--option", metavar="BOT:NAME=VALUE", multiple=True, help="Set one of a bot's options."
)
option_of_the_bot = _flag(
    "--option", metavar="NAME=VALUE", multiple=True, help="Set one of the bot's options."
)
bots = combined(
    _flag("--time", metavar="SPEC", help="Each bot's clock: 60, 60+0.5, 1:00+1 or 600/30x5."),
    _flag("--move-time", metavar="S", help="Seconds for each turn."),
    _flag("--margin", metavar="S", help="Seconds of grace on each reply. [0.05]"),
    _flag("--startup", metavar="S", help="Seconds to start, and to set up a game. [30]"),
    _flag("--memory-mb", metavar="N", help="A cap on each bot's resident memory."),
    _flag("--sandbox/--no-sandbox", default=None, help="Build and run the bots in a sandbox."),
    _flag("--sandbox-paths", metavar="PATH", multiple=True, help="One more that they may read."),
    _flag("--max-processes", metavar="N", help="A sandboxed bot's processes and threads. [256]"),
    _flag("--build-time", metavar="S", help="Seconds to build a bot's folder. [300]"),
)
games = combined(
    _flag("--ponder/--no-ponder", default=None, help="Whether bots run in each other's turns."),
    _flag("--openings", metavar="random:N|FILE", help="Start each pair with given turns."),
    _flag("--adjudicate", metavar="CHANCE,MOVES", help="End a game that both bots call decided."),
    _flag("--jobs", metavar="N", help="Games at once. [1]"),
    _flag("--pin/--no-pin", default=None, help="Give each game in progress cores of its own."),
    _flag("--db", metavar="FILE", help="Store the games; the same command then resumes."),
    _flag("--logs", metavar="DIR", help="Keep each game's exchange and the bots' stderr."),
)


def read_flags(bots: Sequence[Entrant], flags: Mapping[str, Any]) -> League:
    """The league that these bots and flags describe. Raises UserError."""
    sized = [] if flags["size"] is None else [f"size={flags['size']}"]
    try:
        _, rules = parse_description(" ".join(["game", *sized, *flags["rule"]]))
        settings = Settings({**flags, "rules": rules})
        bots = _with_options(bots, flags["option"])
        return read_league(settings, bots, Path(), settings.get("games", count))
    except GameError as error:
        raise UserError(f"--rule: {error}") from None
    except BadSetting as error:
        flag = error.place[0].replace("_", "-")
        if flag == "rules":
            flag = "size" if sized and error.place[1] == "size" else "rule"
        raise UserError(f"--{flag}: {error.cause}") from None


def _with_options(bots: Sequence[Entrant], given: Sequence[str]) -> list[Entrant]:
    options: dict[str, dict[str, str]] = {bot.name: {} for bot in bots}
    for text in given:
        target, equals, value = text.partition("=")
        bot, colon, name = (part.strip() for part in target.partition(":"))
        if not colon and len(bots) == 1:
            bot, name = bots[0].name, bot
        if not (equals and name):
            example = f"{bots[0].name}:playouts=500"
            raise BadSetting(("option",), f"{quote(text)} is not BOT:NAME=VALUE, like {example}")
        if bot not in options:
            hint = suggest(bot, list(options))
            raise BadSetting(("option",), f"there is no bot {quote(bot)}; {hint}")
        if name in options[bot]:
            raise BadSetting(("option",), f"{bot}:{name} is given twice")
        options[bot][name] = value
    return [replace(bot, options=tuple(sorted(options[bot.name].items()))) for bot in bots]

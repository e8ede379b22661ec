"""The terms that one bot plays on, which a league sets for all and a bot's entry for itself."""

import os
from pathlib import Path
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from touchline.games.errors import quote
from touchline.log import logger
from touchline.players.clock import TimeControl
from touchline.players.entrant import NAME, NAME_RULE, Entrant
from touchline.processes.program import Sandbox
from touchline.store.record import OptionValue

from .values import Settings, megabytes, path, seconds, table, text, whole, yes_or_no


class BotTerms(Struct, frozen=True):
    """`sandbox` and `ponder` are None where nobody set them, since their defaults vary."""

    time: TimeControl = TimeControl()
    memory_mb: int | None = None
    sandbox: bool | None = None
    sandbox_paths: tuple[str, ...] = ()
    max_processes: int = Sandbox().max_processes
    ponder: bool | None = None

    def read(self, settings: Settings, folder: Path) -> Self:
        """These terms, with whatever the settings say in their place."""
        main = settings.get("time", lambda value: TimeControl.parse(str(value).strip()))
        move = settings.get("move_time", seconds)
        more_paths = settings.get("sandbox_paths", lambda value: _read_paths(value, folder))
        return type(self)(
            replace(main or TimeControl(), move=move) if main or move else self.time,
            settings.get_or("memory_mb", megabytes, self.memory_mb),
            settings.get_or("sandbox", yes_or_no, self.sandbox),
            self.sandbox_paths + (more_paths or ()),
            settings.get_or("max_processes", lambda n: whole(n, 1, 10**6), self.max_processes),
            settings.get_or("ponder", yes_or_no, self.ponder),
        )

    def apply(self, bot: Entrant, *, stranger: bool = False) -> Entrant:
        """A stranger's bot is sandboxed unless the terms say otherwise."""
        is_started_here = not (bot.remote or bot.address)
        confined = is_started_here and (stranger if self.sandbox is None else self.sandbox)
        sandbox = Sandbox(self.sandbox_paths, max_processes=self.max_processes)
        return replace(
            bot,
            time=bot.time if bot.time.timed else self.time,
            memory_mb=bot.memory_mb or self.memory_mb,
            sandbox=sandbox if confined else bot.sandbox,
            ponder=bot.ponder and (not confined if self.ponder is None else self.ponder),
        )


def read_bot(
    name: str, given: dict[str, Any], folder: Path, terms: BotTerms, entry: Entrant | None = None
) -> Entrant:
    """Read a `[bots.NAME]` table. One that has the name of a submitted `entry` sets its terms."""
    if not NAME.fullmatch(name):
        raise ValueError(f"a bot's name is {NAME_RULE}")
    for key, value in given.items():
        is_a_bot = isinstance(value, dict) and value.keys() & {"command", "remote"}
        if is_a_bot and key.lower() not in ("env", "options"):
            raise ValueError(f'a name with a dot needs quotes: [bots."{name}.{key}"]')
    settings = Settings(given, ("bots", name))
    cwd = settings.get("cwd", lambda value: path(value, folder))
    local = settings.get("command", lambda value: read_command(value, folder, cwd))
    remote = settings.get("remote", yes_or_no)
    env = settings.get("env", _read_env) or ()
    options = settings.get("options", _read_options) or ()
    paused = settings.get_or("paused", yes_or_no, False)
    terms = terms.read(settings, folder)
    settings.refuse_the_rest()
    if entry and (local or remote):
        raise ValueError("a folder of the submissions has this name too; rename one of them")
    if not entry and bool(local) == bool(remote):
        raise ValueError("a bot needs either a command, or remote = true")
    bot = entry or local or Entrant(name, remote=True)
    if bot.argv or cwd:
        bot = replace(bot, cwd=str((cwd or folder).absolute()))
    bot = replace(bot, name=name, env=bot.env + env, options=options, paused=paused)
    return terms.apply(bot, stranger=bool(entry))


def read_command(value: object, folder: Path, cwd: Path | None = None) -> Entrant:
    """A program is looked for beside the league file, and failing that in the bot's `cwd`."""

    def read(base: Path) -> Entrant:
        if isinstance(value, list):
            return Entrant.from_words(map(str, value), base)
        return Entrant.parse(text(value).replace("\xa0", " "), base)  # As pasted from a web page.

    bot = read(folder)
    if not (cwd and bot.argv):
        return bot
    own = read(cwd)
    if not Path(bot.argv[0]).is_absolute():
        return own
    if own.argv and _are_two_files(bot.argv[0], own.argv[0]):
        logger().warning(
            "a command names two programs, and the one beside the league file plays; "
            "to play the other, write its path from the league file's folder",
            plays=bot.argv[0],
            other=own.argv[0],
        )
    return bot


def _are_two_files(one: str, other: str) -> bool:
    return Path(other).is_absolute() and os.path.realpath(one) != os.path.realpath(other)


def _read_env(value: object) -> tuple[tuple[str, str], ...]:
    env = tuple((name, str(setting)) for name, setting in table(value).items())
    if any(not name or "=" in name or "\0" in name + setting for name, setting in env):
        raise ValueError("a variable needs a name without =, and cannot hold a NUL character")
    return env


def _read_options(value: object) -> tuple[tuple[str, OptionValue], ...]:
    for name, setting in table(value).items():
        if not isinstance(setting, OptionValue):
            raise ValueError(
                f"{name} takes a number, text, true or false, not {quote(str(setting))}"
            )
    return tuple(sorted(table(value).items()))


def _read_paths(value: object, folder: Path) -> tuple[str, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    paths = tuple(str(path(each, folder).absolute()) for each in given)
    if missing := next((each for each in paths if not os.path.exists(each)), None):  # noqa: PTH110
        raise ValueError(f"there is no file or folder {missing}")
    return paths

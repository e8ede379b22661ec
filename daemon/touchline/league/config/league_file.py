"""Reading a league file, and pointing at the line of whatever is wrong in it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from touchline.errors import UserError
from touchline.players.clock import TimeControl
from touchline.players.entrant import NAME, NAME_RULE, Entrant
from touchline_protocol.messages import printable

from .files import read_lines
from .settings import (
    BadSetting,
    League,
    Settings,
    count,
    megabytes,
    one_of,
    read_league,
    read_time,
    table,
    text,
)


def read_league_file(path: Path) -> League:
    """Raises UserError. A file with fewer than two bots is still good as a roster."""
    # Spaces that come with pasting from a web page mean nothing to TOML.
    lines = [line.strip().replace("\xa0", " ") for line in read_lines(path)]
    try:
        league = _read(tomllib.loads("\n".join(lines)), path.parent)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid TOML: {printable(str(error))}") from None
    except BadSetting as error:
        raise UserError(f"{path}:{_line_of(error.place, lines)}: {printable(str(error))}") from None
    league = replace(league, db=league.db or path.with_suffix(".db"))
    if league.db == path:
        raise UserError(f"{path}: a league file cannot be its own database; set db, or rename it")
    return league


def _read(given: dict[str, Any], folder: Path) -> League:
    settings = Settings(given)
    rounds = settings.get("rounds", count)
    entries = Settings(bots := settings.get("bots", table) or {}, ("bots",))
    entrants = []
    for name, entry in bots.items():
        with entries.blaming(name):
            entrants.append(_read_bot(name, table(entry), folder))
    league = read_league(settings, entrants, folder, rounds and 2 * rounds)
    settings.refuse_the_rest()
    return league


def _read_bot(name: str, given: dict[str, Any], folder: Path) -> Entrant:
    if not NAME.fullmatch(name):
        raise ValueError(f"a bot's name is {NAME_RULE}")
    for key, value in given.items():
        if (
            isinstance(value, dict)
            and key.lower() != "env"
            and value.keys() & {"command", "remote"}
        ):
            raise ValueError(f'a name with a dot needs quotes: [bots."{name}.{key}"]')
    settings = Settings(given, ("bots", name))
    cwd = settings.get("cwd", lambda value: folder / text(value)) or folder
    local = settings.get("command", lambda value: _read_command(value, folder, cwd))
    remote = settings.get("remote", _yes_or_no)
    env = settings.get("env", _read_env) or ()
    time = read_time(settings, TimeControl())
    memory_mb = settings.get("memory_mb", megabytes)
    settings.refuse_the_rest()
    if bool(local) == bool(remote):
        raise ValueError("a bot needs either a command, or remote = true")
    bot = local or Entrant(name, remote=True)
    if bot.argv or "cwd" in given:
        bot = replace(bot, cwd=str(cwd.absolute()))
    return replace(bot, name=name, env=env, time=time, memory_mb=memory_mb)


def _read_command(value: object, folder: Path, cwd: Path) -> Entrant:
    """A program is looked for beside the league file, and failing that in the bot's `cwd`."""

    def read(base: Path) -> Entrant:
        if isinstance(value, list):
            return Entrant.from_words(map(str, value), base)
        return Entrant.parse(text(value), base)

    bot = read(folder)
    return read(cwd) if bot.argv and not Path(bot.argv[0]).is_absolute() else bot


def _read_env(value: object) -> tuple[tuple[str, str], ...]:
    env = tuple((name, str(setting)) for name, setting in table(value).items())
    if any(not name or "=" in name or "\0" in name + setting for name, setting in env):
        raise ValueError("a variable needs a name without =, and cannot hold a NUL character")
    return env


def _yes_or_no(value: object) -> bool:
    return one_of(str(value), ("true", "false")) == "true"


def _line_of(place: tuple[str, ...], lines: list[str]) -> int:
    """The line that sets this key, or else the nearest table around it. tomllib keeps no lines."""
    best, depth = 1, 0
    header: list[str] = []
    wanted = [key.lower() for key in place]
    for number, line in enumerate(lines, 1):
        if match := re.match(r"\[+([^]]+)]|([^=#]+)=", line):
            keys = [key.strip(" \t\"'").lower() for key in (match[1] or match[2]).split(".")]
            if match[1]:
                header, keys = keys, []
            path = (header + keys)[: len(wanted)]
            if path == wanted[: len(path)] and len(path) > depth:
                best, depth = number, len(path)
    return best

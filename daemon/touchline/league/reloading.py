"""What a league file may change while its league runs, and saying what it has."""

from collections.abc import Iterator, Mapping

from touchline.errors import UserError
from touchline.players.entrant import Entrant

from .admission import without_hidden_paths
from .config.settings import League

_BOT_KEYS = {
    "command": ("sample", "address", "argv", "msgpack"),
    **{key: (key,) for key in ("remote", "cwd", "env", "time", "memory_mb", "options")},
    **{key: (key,) for key in ("sandbox", "ponder")},
    "files": ("stamp", "folder"),
}


def _fixed(league: League) -> dict[str, object]:
    fixed: dict[str, object] = {
        "db": league.db,
        "game": league.terms.game,
        "time": league.time,
        "format": league.format,
        "seed": league.seed,
        "sprt": league.sprt and (league.sprt, league.names),
        "versions": league.versions,
        "pin": league.terms.pin,
    }
    if league.format == "knockout":
        fixed |= {"rounds": league.rounds, "tiebreak": league.tiebreak}
        fixed |= {"seeding": league.seeding, "top": league.top}
    return fixed


def _free(league: League) -> dict[str, object]:
    description = league.outline().description
    return {
        "rounds": league.rounds,
        "jobs": league.jobs,
        "openings": league.openings,
        "adjudicate": description.adjudicate,
        "margin": league.terms.margin,
        "startup": league.terms.startup,
        "logs": league.terms.logs,
        "anchor": league.anchor and f"{league.anchor[0]} at {league.anchor[1]:g}",
        **{key: getattr(league, key) for key in ("rank_by", "on_broken", "max_bots", "build_time")},
    }


def require_reloadable(old: League, new: League) -> None:
    """Raise UserError if the file changes what only a new run can."""
    before, after = _fixed(old), _fixed(new)
    for key, value in before.items():
        if after.get(key) != value:
            raise UserError(f"{key} cannot change during a run; change it back, or stop the run")


def changed_settings(old: League, new: League) -> Iterator[str]:
    before = _free(old)
    for key, value in _free(new).items():
        if value != before[key]:
            then, now = ("none" if each in (None, "") else each for each in (before[key], value))
            yield f"{key}: {then} -> {now}"


def latecomers(old: League, new: League, roster: Mapping[str, Entrant]) -> Iterator[str]:
    """Bots that the file has gained, for which a knockout has no place."""
    for name in sorted(set(new.names).difference(old.names, roster)):
        yield f"cannot play: {name} is not among the knockout's seeds, which are fixed"


def changed_bots(old: Mapping[str, Entrant], new: Mapping[str, Entrant]) -> Iterator[str]:
    yield from (f"removed {name}" for name in old if name not in new)
    for name, bot in new.items():
        if not (was := old.get(name)):
            yield f"added {name}" + " (paused)" * bot.paused
        elif bot.paused != was.paused:
            yield f"{'paused' if bot.paused else 'resumed'} {name}"
        elif bot.version != was.version:
            yield f"changed {name}: " + (f"version {bot.version}" if bot.version else "files")
        elif (bot := without_hidden_paths(bot)) != (was := without_hidden_paths(was)):
            keys = [
                key
                for key, fields in _BOT_KEYS.items()
                if any(getattr(bot, field) != getattr(was, field) for field in fields)
            ]
            yield f"changed {name}: {', '.join(keys)}"

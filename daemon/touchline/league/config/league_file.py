"""A league file: the settings of a match, a table for each bot, and the keys of a league alone."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from touchline.errors import UserError
from touchline.players.entrant import NAME, NAME_RULE, Entrant
from touchline.store.files import is_database

from . import values
from .bots import BotTerms, read_bot
from .settings import League, read_league_of
from .toml_file import read_toml
from .values import BadSetting, Settings, count, one_of, table, whole


def read_league_file(path: Path) -> League:
    """Raises UserError. A file with fewer than two bots is still good as a roster."""
    if is_database(path):
        raise UserError(f"{path} is a database, where a league file is needed")
    league = read_toml(path, partial(_read, folder=path.parent))
    league = replace(league, title=path.stem, file=path, db=league.db or path.with_suffix(".db"))
    if league.db == path:
        raise UserError(f"{path}: a league file cannot be its own database; set db, or rename it")
    return league


def _read(given: dict[str, Any], folder: Path) -> League:
    settings = Settings(given)
    rounds = settings.get("rounds", count)
    tables = settings.get("bots", table) or {}
    submissions = settings.get("submissions", partial(values.path, folder=folder))
    with settings.blaming("submissions"):
        folders = _folders_in(submissions) if submissions else {}
    entries = {
        name: Entrant(name, folder=folders[name]) for name in filter(NAME.fullmatch, folders)
    }

    def read_bots(terms: BotTerms) -> list[Entrant]:
        bots, place = [], Settings(tables, ("bots",))
        for name, entry in (tables | {name: tables.get(name, {}) for name in entries}).items():
            with place.blaming(name):
                bots.append(read_bot(name, table(entry), folder, terms, entries.get(name)))
        return bots

    league = read_league_of(settings, read_bots, folder, rounds and 2 * rounds)
    on_broken = settings.get("on_broken", lambda value: one_of(value, ("refuse", "skip")))
    misnamed = [name for name in folders if name not in entries]
    league = replace(
        _read_knockout(settings, league, folder),
        submissions=submissions,
        misnamed=tuple((name, f"a bot's name is {NAME_RULE}") for name in misnamed),
        on_broken=on_broken or ("skip" if submissions else "refuse"),
        max_bots=settings.get_or("max_bots", lambda n: whole(n, 0, 10**6), league.max_bots),
    )
    settings.refuse_the_rest()
    return league


def _read_knockout(settings: Settings, league: League, folder: Path) -> League:
    given: dict[str, Any] = {
        "tiebreak": settings.get("tiebreak", lambda value: whole(value, 0, 1000)),
        "seeding": settings.get("seeding", partial(values.path, folder=folder)),
        "top": settings.get("top", lambda value: whole(value, 2, 10**6)),
    }
    given = {key: value for key, value in given.items() if value is not None}
    if given and league.format != "knockout":
        raise BadSetting((next(iter(given)),), 'it goes with format = "knockout"')
    if league.format == "knockout" and not league.rated:
        raise BadSetting(("format",), "a knockout cannot be played with a handicap")
    return replace(league, **given)


def _folders_in(submissions: Path) -> dict[str, str]:
    """By name. Hidden folders, and those that an archive or Python leaves, are no entries."""
    try:
        found = sorted(path for path in submissions.absolute().iterdir() if path.is_dir())
    except OSError as error:
        raise ValueError(f"cannot read the folder {submissions}: {error.strerror}") from None
    return {path.name: str(path) for path in found if not path.name.startswith((".", "__"))}

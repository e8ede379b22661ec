"""From the FILE that a user names, a league file or a database, to the stored league."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from touchline.errors import UserError
from touchline.store.connection import Warn
from touchline.store.database import Store
from touchline.store.description import Outline
from touchline.store.files import is_database

from ..config.files import read_lines
from ..config.league_file import read_league_file
from ..game_bugs import GameBug

_TOML = re.compile(r"""\[\s*(bots|rules)\b|[\w.\s"'-]+=""")


class Source(NamedTuple):
    db: Path
    league_file: Path | None = None
    wanted: Outline | None = None
    """What the league file asks for, if it could be read."""

    def read(self, warn: Warn) -> Store:
        return Store.read(self.db, self.wanted, warn)

    def unapplied(self, store: Store) -> list[str]:
        """The league file's keys that bear on the standings, and that no run has taken up yet."""
        if not self.wanted:
            return []
        wanted, stored = self.wanted.description, store.description()
        keys = ("anchor", "rank_by", "versions", "sprt")
        changed = [key for key in keys if getattr(wanted, key) != getattr(stored, key)]
        listed = {bot.name for bot in self.wanted.members}
        ranked = (bot for bot in store.members() if bot.state not in ("removed", "broken"))
        return changed + ["bots"] * any(not (bot.joined or bot.name in listed) for bot in ranked)

    def tokens(self, store: Store) -> Path | None:
        """The file of the tokens' hashes, if there is one. A backup has its own beside it."""
        owners: list[Path | str] = (
            [self.league_file] if self.league_file else [self.db, store.description().file]
        )
        found = (Path(owner).with_suffix(".tokens") for owner in owners if owner)
        return next((path for path in found if os.path.isfile(path)), None)  # noqa: PTH113


def names_a_league(file: Path) -> bool:
    """Whether this is a database or a league file, and not a file of records."""
    if _is_meant_as_a_database(file):
        return True
    if not os.path.isfile(file):  # noqa: PTH113 - a pipe can be read only once
        return False
    lines = (line.strip() for line in read_lines(file))
    first = next((line for line in lines if line and not line.startswith("#")), "")
    return bool(_TOML.match(first)) or (file.suffix == ".toml" and not first.startswith("{"))


def locate(file: Path, warn: Warn) -> Source:
    """A league file that is refused still leads to its database, if there is one."""
    if _is_meant_as_a_database(file):
        return Source(file)
    try:
        league = read_league_file(file)
    except (UserError, GameBug) as error:
        db = _named_database(file)
        if not is_database(db):
            raise
        warn(f"{error}; going on with {db} alone")
        return Source(db, file)
    assert league.db
    return Source(league.db, file, league.outline())


def open_store(file: Path, warn: Warn) -> Store:
    """The league that FILE names, to read. Raises UserError."""
    return locate(file, warn).read(warn)


def _is_meant_as_a_database(file: Path) -> bool:
    """One that is empty or damaged has only its name to show it."""
    return is_database(file) or (file.suffix == ".db" and os.path.isfile(file))  # noqa: PTH113


def _named_database(file: Path) -> Path:
    """The `db` of a file that may not be TOML as a whole. Raises UserError if it is unreadable."""
    for line in read_lines(file):
        if re.match(r"""\s*["']?db["']?\s*=""", line):
            with suppress(ValueError, TypeError):
                named = tomllib.loads(line.strip())["db"]
                return file.parent / os.path.expanduser(str.strip(named))  # noqa: PTH111
            return file  # Where its database lies is the very thing that cannot be read.
        if re.match(r"\s*\[\s*(bots|rules)\b", line):
            break
    return file.with_suffix(".db")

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
from touchline.store.description import Description, Member, Outline
from touchline.store.files import is_database

from ..config.files import read_lines
from ..config.league_file import read_league_file
from ..config.settings import League


class Source(NamedTuple):
    db: Path
    league_file: Path | None = None
    wanted: Outline | None = None
    """What the league file asks for, if it could be read."""

    def read(self, warn: Warn) -> Store:
        return Store.read(self.db, self.wanted, warn)


def locate(file: Path, warn: Warn) -> Source:
    """A league file that is refused still leads to its database, if there is one."""
    if is_database(file) or (file.suffix == ".db" and os.path.isfile(file)):  # noqa: PTH113
        return Source(file)
    try:
        league = read_league_file(file)
    except UserError as error:
        db = _named_database(file)
        if not is_database(db):
            raise
        warn(f"{error}; going on with {db} alone")
        return Source(db, file)
    assert league.db
    return Source(league.db, file, outline(league, file))


def open_store(file: Path, warn: Warn) -> Store:
    """The league that FILE names, to read. Raises UserError."""
    return locate(file, warn).read(warn)


def outline(league: League, file: Path) -> Outline:
    sprt = (league.sprt.elo0, league.sprt.elo1, league.sprt.model) if league.sprt else None
    description = Description(
        title=file.stem,
        game=league.terms.game,
        time=str(league.time),
        format=league.format,
        games=league.games,
        seed=league.seed,
        rated=league.rated,
        sprt=sprt,
        anchor=league.anchor,
    )
    members = [Member(name=b.name, time=str(b.time), remote=b.remote) for b in league.bots]
    return Outline(description, members)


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

"""For each bot's author, a folder of what only they should see."""

import os
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from touchline.errors import UserError
from touchline.games import Game, GameError
from touchline.games.outcome import FORFEITS
from touchline.league.reports import words
from touchline.league.reports.report import Report, report_of
from touchline.league.standings import Row
from touchline.store.database import Result, Store
from touchline.store.description import Member
from touchline.store.record import STDERR_MARK, Record

from ..links import file_name
from ..render import render
from ..replay import Replay
from .folder import MANIFEST, write_file

_STATIC = Path(__file__).parent.parent / "static"
_DRAWN_FORFEITS = 10


class Forfeit(NamedTuple):
    record: Record
    """Without the stderr."""
    stderr: str
    position: Game | None


def write_author_reports(store: Store, root: Path) -> list[Path]:
    """Write `NAME/index.html` and `NAME/games.jsonl` for each bot. Returns their folders."""
    whole = root.resolve()
    for folder in (whole, *whole.parents):
        if os.path.lexists(folder / MANIFEST):
            risk = "reports hold bots' stderr, and must not be published"
            raise UserError(f"{folder} holds a published site; {risk}")
    report = report_of(store)
    members = {member.name: member for member in store.members()}
    rows = [*report.rows, *report.removed]
    folders = _folders(root, [row.name for row in rows])
    for row in rows:
        member = members.get(row.name, Member(name=row.name))
        _write_report(store, report, row, member, folders[row.name])
    return list(folders.values())


def find_report(root: Path) -> Path | None:
    """The folder of a report that was written into `root`, or into a folder in it."""
    records = chain(root.glob("*/games.jsonl"), root.glob("*/*/games.jsonl"))
    return next((path.parent for path in records if path.with_name("index.html").exists()), None)


def _folders(root: Path, names: list[str]) -> dict[str, Path]:
    """A folder has its bot's name, unless that would lead elsewhere or to another bot's."""
    folders, taken = {}, defaultdict[str, list[Path]](list)
    for name in names:
        folder = root / name
        if folder.parent != root or name in (".", "..") or _is_one_of(folder, taken[name.lower()]):
            folder = root / file_name(name)
        folders[name] = folder
        taken[name.lower()].append(folder)
    return folders


def _is_one_of(folder: Path, namesakes: list[Path]) -> bool:
    """Whether it is the same as one whose name differs only in letter case, on this disk."""
    for other in namesakes:
        write_file(other / "games.jsonl", b"")
    return folder.exists() and any(map(folder.samefile, namesakes))


def _write_report(store: Store, report: Report, row: Row, member: Member, folder: Path) -> None:
    results: list[Result] = []
    forfeits: list[Forfeit] = []
    lines = []
    for record in store.records(row.name):
        # The stderr in a record is that of the bot which forfeited.
        is_own = record.reason in FORFEITS and record.winner not in (None, row.name)
        results.append(Result.of(record))
        lines.append(f"{(record if is_own else record.public()).to_json()}\n")
        if is_own:
            stderr = (record.detail or "").partition(STDERR_MARK)[2]
            position = _last_position(record) if len(forfeits) < _DRAWN_FORFEITS else None
            forfeits.append(Forfeit(record.public(), stderr, position))
    styles = ((_STATIC / name).read_text() for name in ("page.css", "board.css"))
    html = render(
        "author_report.html",
        report=report,
        terms=words.terms(report),
        row=row,
        member=member,
        results=results,
        forfeits=forfeits,
        style=Markup("".join(styles)),
    )
    write_file(folder / "games.jsonl", "".join(lines).encode())
    write_file(folder / "index.html", html.encode())


def _last_position(record: Record) -> Game | None:
    try:
        return Replay(record).position(len(record.moves))
    except GameError:  # Its game is not installed.
        return None

"""A stored league as a site that needs no server."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from touchline import __version__
from touchline.errors import UserError
from touchline.games.outcome import FORFEITS
from touchline.league.reports import words
from touchline.store.database import Result, Store

from .. import pages
from ..links import FileLinks
from ..overview import OverviewReader
from ..rating_history import RatingHistory
from ..render import Page
from .author_reports import find_report
from .folder import SiteFolder, digest
from .replays import draw_replays

_WEB = Path(__file__).parent.parent
_STATIC = ("icon.svg", "page.css", "board.css", "figures.css", "stepper.js", "published.js")
_FILES = FileLinks()


class Published(NamedTuple):
    games: int
    drawn: int
    """How many of their replays had to be written."""
    problems: set[str]
    """Why some of those have no board."""


def publish(store: Store, root: Path, progress: Callable[[int, int], None]) -> Published:
    """Bring the site in `root` up to date. `progress` hears how many replays are done, of all."""
    if report := find_report(root):
        raise UserError(f"{report} is a report with a bot's stderr; publish in another folder")
    folder = SiteFolder(root)
    with folder.updating():
        return _Publisher(store, folder).publish(progress)


class _Publisher:
    """Publishes a league as it is at one moment, though a run may be adding to it."""

    def __init__(self, store: Store, folder: SiteFolder) -> None:
        self._store = store
        self._folder = folder
        self._overview = OverviewReader(store).read(final=True)
        self._report = self._overview.report
        self._results = [r for r in store.all_results() if r.serial <= self._report.serial]
        self._look = _look()

    def publish(self, progress: Callable[[int, int], None]) -> Published:
        # A page is written after those that it links to, so the site is whole at every moment.
        for name in _STATIC:
            self._folder.write(_FILES.static(name), (_WEB / "static" / name).read_bytes())
        published = self._write_replays(progress)
        self._write_lists(None, self._results)
        self._write_bots()
        self._write(_FILES.cross_table(), pages.cross_table_page(self._report))
        self._write_front()
        return published

    def _write_replays(self, progress: Callable[[int, int], None]) -> Published:
        stamps = {result.id: self._stamp(result) for result in self._results}
        new = [id for id, stamp in stamps.items() if not self._folder.has(_FILES.game(id), stamp)]
        records = filter(None, map(self._store.get, new))
        problems = set()
        for done, (id, html, problem) in enumerate(draw_replays(records, len(new)), 1):
            # With no stamp it is drawn again next time, when its game may be installed.
            self._folder.write(_FILES.game(id), html, None if problem else stamps[id])
            problems.add(problem)
            progress(done, len(new))
        return Published(len(stamps), len(new), problems - {""})

    def _write_bots(self) -> None:
        report = self._report
        games: dict[str, list[Result]] = defaultdict(list)
        for result in self._results:
            for name in {result.black, result.white}:
                games[name].append(result)
        histories = RatingHistory(self._store).of(report, report.rows)
        for row in (*report.rows, *report.removed):
            results = games[row.name]
            self._write_lists(row.name, results)
            newest = (
                listed[: -pages.GAMES_OF_A_BOT - 1 : -1]
                for listed in (results, _forfeits(row.name, results))
            )
            page = pages.bot_page(report, row, histories.get(row.entry, []), *newest)
            self._write(_FILES.bot(row.name), page)

    def _write_lists(self, bot: str | None, results: Sequence[Result]) -> None:
        for forfeits, listed in ((False, results), (True, _forfeits(bot, results))):
            for shown, before, more in _paged(listed):
                name = _FILES.games(bot, forfeits, before)
                page = pages.games_page(
                    self._report, shown, bot=bot, forfeits=forfeits, before=before, more=more
                )
                stamp = self._stamp(page.values)
                if not self._folder.has(name, stamp):
                    self._write(name, page, stamp)

    def _write_front(self) -> None:
        overview = self._overview
        panels = {
            "standings": Markup(pages.standings_panel(overview).render(links=_FILES)),
            "roster": Markup(pages.roster_panel(overview).render(links=_FILES)),
        }
        title, terms = self._report.description.title or "Touchline", words.terms(self._report)
        values = {"title": title, "terms": terms, "live": False, "panels": panels}
        self._write(_FILES.front(), Page("front.html", values))

    def _write(self, name: str, page: Page, stamp: str | None = None) -> None:
        html = page.render(links=FileLinks("../" * name.count("/")))
        self._folder.write(name, html.encode(), stamp)

    def _stamp(self, source: object) -> str:
        return digest(msgspec.json.encode([self._look, source]))


def _forfeits(bot: str | None, results: Sequence[Result]) -> list[Result]:
    """This bot's, or anybody's."""
    return [each for each in results if each.reason in FORFEITS and each.winner not in (None, bot)]


def _paged(results: Sequence[Result]) -> Iterator[tuple[Sequence[Result], int | None, bool]]:
    """Each page's games, the id that they come before, and whether there are older ones.

    Pages are filled from the oldest game on, so that new games change only the newest page.
    """
    size = pages.GAMES_ON_A_PAGE
    newest = max(0, len(results) // size - 1) * size
    for start in range(0, newest, size):
        yield results[start : start + size][::-1], results[start + size].id, start > 0
    yield results[newest:][::-1], None, newest > 0


def _look() -> str:
    """Changes with whatever decides how a page looks, so that an upgrade draws all again."""
    sources = [*sorted(_WEB.glob("templates/**/*.html")), _WEB / "static/published.js"]
    return digest(b"".join([__version__.encode(), *(path.read_bytes() for path in sources)]))

"""Bots' ratings as they stood earlier in a league."""

from collections.abc import Iterable
from typing import NamedTuple

from touchline.league.reports.report import Report, new_tally
from touchline.league.standings import Entry, Row
from touchline.store.database import Store

_MOST_POINTS = 24
_MOST_POINTS_IN_A_CROWD = 8  # A fit of many bots is slow.
_CROWD = 200
_MOST_FITS = 192


class Rating(NamedTuple):
    """A bot's rating, as it stood after so many of its games."""

    games: int
    elo: float
    err95: float


class RatingHistory:
    """Fits the league as it was after its first N games. It blocks, and is for one thread.

    Each N is a multiple of a power of two, so that bots share their fits, and a fit stays of use
    as the league grows.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._start_over(None)

    def of(self, report: Report, rows: Iterable[Row]) -> dict[Entry, list[Rating]]:
        """For each row that has a rating: some earlier ones, and then that one."""
        self._catch_up(report)
        rated = {row.entry: rating for row in rows if (rating := _rating(row))}
        serials = {entry: self._serials(report, entry.name) for entry in rated}
        self._fit(report, set().union(*serials.values()) - self._fits.keys())
        histories = {}
        for entry, now in rated.items():
            # Of the fits in which it had played equally many games, this keeps the earliest.
            fits = (self._fits[serial].get(entry) for serial in reversed(serials[entry]))
            past = {rating.games: rating for rating in fits if rating and rating.games < now.games}
            histories[entry] = [*sorted(past.values()), now]
        return histories

    def _start_over(self, terms: object) -> None:
        self._terms = terms
        self._serial = 0
        self._careers: dict[str, range] = {}
        self._fits: dict[int, dict[Entry, Rating]] = {}

    def _catch_up(self, report: Report) -> None:
        terms = self._store.generation(), report.description, [row.name for row in report.removed]
        if terms != self._terms:
            self._start_over(terms)
        for result, _ in self._store.since(self._serial):
            self._serial = serial = result.serial
            for name in (result.black, result.white):
                first = self._careers[name].start if name in self._careers else serial
                self._careers[name] = range(first, serial + 1)
        step = self._finest_step()
        self._fits = {serial: fit for serial, fit in self._fits.items() if serial % step == 0}

    def _finest_step(self) -> int:
        return _power_of_two(self._serial, _MOST_FITS)

    def _serials(self, report: Report, bot: str) -> range:
        career = self._careers.get(bot, range(0))
        points = _MOST_POINTS if len(report.rows) <= _CROWD else _MOST_POINTS_IN_A_CROWD
        step = max(self._finest_step(), _power_of_two(len(career), points))
        return range(career.start + -career.start % step, career.stop, step)

    def _fit(self, report: Report, serials: set[int]) -> None:
        tally = new_tally(report.description, report.status.members)
        for row in report.rows:
            tally.admit(row.name)
        games = (result for result, _ in self._store.since(0))
        upcoming = next(games, None) if serials else None
        for serial in sorted(serials):
            while upcoming and upcoming.serial <= serial:
                tally.add(upcoming)
                upcoming = next(games, None)
            rows = tally.standings(report.description.anchor).all_versions
            self._fits[serial] = {row.entry: rating for row in rows if (rating := _rating(row))}


def _rating(row: Row) -> Rating | None:
    if not row.games or row.elo is None or row.elo_err95 is None:
        return None
    return Rating(row.games, row.elo, row.elo_err95)


def _power_of_two(length: int, most_parts: int) -> int:
    """The least one that cuts this length into so many parts or fewer."""
    return 1 << (max(length - 1, 0) // most_parts).bit_length()

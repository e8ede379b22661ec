"""What the stored games add up to. All of it blocks, and is for one thread at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from touchline.league.standings import Standings, Tally
from touchline.store.database import Result, Store

_BATCH = 2000  # read in small pieces, so that the league can store a game in between
_RECENT = 8
_HISTORY_POINTS = 24
_HISTORY_SLACK = 1.05  # a bot's history is fitted again once it has this many times the games


@dataclass(frozen=True, eq=False)
class Summary:
    games: int
    standings: Standings
    recent: list[Result]


class Rating(NamedTuple):
    """A bot's rating, as it stood after so many of its games."""

    games: int
    elo: float
    err95: float


class StandingsCache:
    """The totals of the bots `names`; with None, of every bot in the store."""

    def __init__(
        self, store: Store, names: Sequence[str] | None, anchor: tuple[str, float] | None
    ) -> None:
        self._store = store
        self._open = names is None
        self._anchor = anchor
        self._forgotten = 0
        self._summary: Summary | None = None
        self._histories: dict[str, tuple[int, list[Rating]]] = {}
        self._start_over(names or ())

    def summary(self, forgotten: int) -> Summary:
        """The standings, given how many games the store has dropped. Unchanged, it is reused."""
        if forgotten != self._forgotten:
            self._forgotten = forgotten
            self._start_over(() if self._open else self._tally.names)
        missing = self._store.count() - len(self._counted)
        if self._summary and not missing:
            return self._summary
        while newcomers := self._count(missing):
            self._start_over(sorted({*self._tally.names, *newcomers}))
            missing = self._store.count()
        standings = self._tally.standings(self._anchor)
        self._summary = Summary(self._tally.games, standings, self._store.results(limit=_RECENT))
        return self._summary

    def _start_over(self, names: Sequence[str]) -> None:
        self._tally = Tally(names)
        self._counted: set[int] = set()
        self._summary = None

    def _count(self, missing: int) -> set[str]:
        """Add the missing games to the tally, and return the bots that it should have known."""
        # Games finish out of order, but the new ones are among the highest ids.
        fresh = (result for result in self._results() if result.id not in self._counted)
        bots = set()
        for result in islice(fresh, max(0, missing)):
            self._tally.add(result)
            self._counted.add(result.id)
            bots |= {result.black, result.white}
        return bots.difference(self._tally.names) if self._open else set()

    def history(self, bot: str, games: int) -> list[Rating]:
        """The rating of a bot that has played `games`, at evenly spaced points of its career."""
        known, ratings = self._histories.get(bot, (0, []))
        if not known <= games <= known * _HISTORY_SLACK:
            ratings = list(self._fit_history(bot))
            self._histories[bot] = games, ratings
        return ratings

    def _fit_history(self, bot: str) -> Iterator[Rating]:
        ids = [result.id for result in self._results(bot)][::-1]
        marks = {len(ids) * n // _HISTORY_POINTS for n in range(1, _HISTORY_POINTS + 1)} - {0}
        tally, done = Tally(self._tally.names), -1
        for mark in sorted(marks):
            for result in self._results_between(done, ids[mark - 1]):
                tally.add(result)
            done = ids[mark - 1]
            for row in tally.standings(self._anchor).rows:
                if row.name == bot and row.elo is not None and row.elo_err95 is not None:
                    yield Rating(row.games, row.elo, row.elo_err95)

    def _results_between(self, after: int, last: int) -> Iterator[Result]:
        return takewhile(lambda result: result.id > after, self._results(before=last + 1))

    def _results(self, bot: str | None = None, before: int | None = None) -> Iterator[Result]:
        """Newest first. Most callers want only a few, so the batches start small."""
        limit = 50
        while batch := self._store.results(bot, before=before, limit=limit):
            yield from batch
            before, limit = batch[-1].id, min(2 * limit, _BATCH)

"""A league's report, drawn from its store alone."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

from touchline.games.outcome import FORFEITS
from touchline.stats.elo import Estimate, estimate
from touchline.stats.sprt import Sprt, Trial
from touchline.store.database import Result, Store
from touchline.store.description import Description, Member

from ..formats.knockout import Bracket, Knockout
from ..formats.tuning import Point, Tuning
from ..standings import Entry, Row, Score, Standings, Tally, black_score
from . import ranking
from .observations import Observations
from .status import Status, status


class Duel(NamedTuple):
    """A league of two, as `first` sees it. An SPRT's H1 is that `first` is the stronger."""

    first: str
    second: str
    score: Score
    pairs: list[int]
    """The whole pairs in which `first` scored 0, 1/2, 1, 1 1/2 and 2."""
    trial: Trial | None

    @property
    def estimate(self) -> Estimate:
        return estimate(self.pairs)


class Tuned(NamedTuple):
    """Where a tuning stands."""

    best: dict[str, float]
    """The values to use."""
    path: list[Point]


@dataclass(frozen=True, eq=False)
class Report:
    """A league at one moment. Nothing in it changes afterwards."""

    description: Description
    played_under: list[Description]
    status: Status
    serial: int
    """The last game that is in it, in the order of finishing."""
    games: int
    """Those in the standings. A removed bot's games leave them."""
    standings: Standings
    removed: list[Row]
    """Bots that have left the league, with all their games and no rating."""
    against_removed: dict[str, Score]
    """What each bot's row lacks of its list of games."""
    forfeits: dict[tuple[str, str], int]
    """By bot and reason."""
    mixed_versions: dict[str, list[str]]
    """Bots whose one rating covers several versions."""
    observations: Observations
    duel: Duel | None
    bracket: Bracket | None
    """In a knockout, once it has its seeds."""
    tuned: Tuned | None

    @property
    def rows(self) -> list[Row]:
        return self.standings.rows

    @property
    def rated(self) -> bool:
        return is_rated(self.description)

    @property
    def colours(self) -> Score:
        """Black's wins, the draws, and White's wins."""
        return Score(*map(sum, zip(Score(), *self.standings.cells.values(), strict=True)))


class Reporter:
    """Keeps a store's report up to date, reading only what is new. For one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._totals: _Totals | None = None
        self._report: Report | None = None
        self._drawn_from: object = None

    def refresh(self) -> Report:
        """Blocks. While nothing changes, it is cheap and returns the same object."""
        store = self._store
        generation = store.generation()
        description, members = store.description(), store.members()
        totals = self._totals
        if not (totals and totals.adapt(generation, description, members)):
            totals = self._totals = _Totals(generation, description, members)
        totals.catch_up(store)
        roster = [(bot.name, bot.version, bot.state == "removed") for bot in members]
        byes, now = store.byes(), status(store)
        drawn_from = totals, totals.serial, description, roster, byes
        if not self._report or drawn_from != self._drawn_from:
            self._report = self._draw(totals, description, members, byes, now)
            self._drawn_from = drawn_from
        elif now != self._report.status:
            self._report = replace(self._report, status=now)
        return self._report

    def _draw(
        self,
        totals: "_Totals",
        description: Description,
        members: list[Member],
        byes: dict[int, str],
        now: Status,
    ) -> Report:
        tally = totals.tally
        standings = tally.standings(description.anchor, rated=is_rated(description))
        if description.format == "swiss":
            standings = ranking.with_byes(standings, byes.values())
        if description.rank_by == "points":
            standings = ranking.by_points(standings, swiss=description.format == "swiss")
        bracket = totals.knockout.bracket() if totals.knockout else None
        if bracket:
            standings = ranking.by_places(standings, bracket.places)
        tuning = totals.tuning
        merged = tally.versions is None and not description.parameters
        return Report(
            description=description,
            played_under=self._store.played_under(),
            status=now,
            serial=totals.serial,
            games=tally.games,
            standings=standings,
            removed=[totals.removed_row(bot) for bot in members if bot.state == "removed"],
            against_removed={n: s for n, s in totals.left_out.items() if n not in totals.removed},
            forfeits=dict(sorted(tally.forfeits.items())),
            mixed_versions={
                name: list(versions)
                for name, versions in tally.played_as.items()
                if merged and len(versions) > 1
            },
            observations=totals.observations.copy(),
            duel=None if tuning else _duel(tally),
            bracket=bracket,
            tuned=Tuned(tuning.best, tuning.path) if tuning else None,
        )


def report_of(store: Store) -> Report:
    return Reporter(store).refresh()


def is_rated(description: Description) -> bool:
    """A handicap gives no Elo, and nor does a tuning, whose bots change with every pair."""
    return description.rated and not description.parameters


def new_tally(description: Description, members: list[Member]) -> Tally:
    """An empty tally on a league's terms."""
    names = [bot.name for bot in members if bot.state != "removed"]
    sprt = Sprt(*description.sprt) if description.sprt else None
    separate = description.versions == "separate" and not description.parameters
    return Tally(names, sprt, {bot.name: bot.version for bot in members} if separate else None)


class _Totals:
    """The sums of a store's games so far. They hold until the rules of summing change."""

    def __init__(self, generation: int, description: Description, members: list[Member]) -> None:
        self.serial = 0
        self.tally = new_tally(description, members)
        self.observations = Observations()
        self.knockout = Knockout(description) if description.seeds else None
        self.tuning = Tuning(description) if description.parameters else None
        self.removed = {bot.name for bot in members if bot.state == "removed"}
        self.left_out: dict[str, Score] = {}
        """Each bot's score in the games that a removed bot played."""
        self._left_out_forfeits: Counter[str] = Counter()
        self._rules = _rules(generation, description, members)

    def adapt(self, generation: int, description: Description, members: list[Member]) -> bool:
        """Take in new bots and versions, or say that the sums must be made again."""
        if _rules(generation, description, members) != self._rules:
            return False
        for bot in members:
            if bot.name not in self.removed:
                self.tally.admit(bot.name)
            if self.tally.versions is not None:
                self.tally.versions[bot.name] = bot.version
        return True

    def catch_up(self, store: Store) -> None:
        for result, notes in store.since(self.serial):
            self.serial = result.serial
            if format := self.knockout or self.tuning:
                format.hear(result)
            if self.tally.add(result) or self._add_with_newcomers(result):
                self.observations.add(result, notes)
            elif result.result != "Void":
                score = black_score(result)
                for name, own in ((result.black, score), (result.white, score.flipped())):
                    self.left_out[name] = self.left_out.get(name, Score()).plus(own)
                    self._left_out_forfeits[name] += own.losses and result.reason in FORFEITS

    def _add_with_newcomers(self, result: Result) -> bool:
        """A daemon's archive has no members, and whoever plays there is in it."""
        for name in (result.black, result.white):
            if name not in self.removed:
                self.tally.admit(name)
        return self.tally.add(result)

    def removed_row(self, bot: Member) -> Row:
        score = self.left_out.get(bot.name, Score())
        counts = score.games, *score, self._left_out_forfeits[bot.name]
        return Row(bot.name, *counts, None, None, None, score.points, bot.version, Entry(bot.name))


def _rules(generation: int, description: Description, members: list[Member]) -> object:
    """All that decides how a game is counted."""
    removed = {bot.name for bot in members if bot.state == "removed"}
    present = [bot for bot in members if bot.name not in removed]
    separate = description.versions == "separate"
    duel = [(bot.name, separate and bot.version) for bot in present] if len(present) == 2 else None
    # A bracket and a tuning follow from most of the description.
    terms = description if description.seeds or description.parameters else description.sprt
    return generation, terms, separate, removed, duel


def _duel(tally: Tally) -> Duel | None:
    if len(tally.names) != 2:
        return None
    first, second = tally.names
    score = tally.between(first, second)
    return Duel(first, second, score, tally.pairs.copy(), deepcopy(tally.trial))

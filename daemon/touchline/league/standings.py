"""What games add up to: running totals, and the rated rows that are drawn from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import add
from typing import NamedTuple

from touchline.games.outcome import FORFEITS
from touchline.stats.elo import estimate
from touchline.stats.sprt import Sprt, Trial
from touchline.store.database import Result

MOST_VERSIONS = 32
"""How many of one bot's versions are rated apart. Any before them are rated as one."""
EARLIER_VERSIONS = "(earlier versions)"

# Past this many rows, each bot keeps fewer versions: a fit costs the cube of their number.
_MOST_RATED = 1500


class Entry(NamedTuple):
    """What gets a rating. `version` is empty unless versions are separate."""

    name: str
    version: str = ""


class Score(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    def plus(self, other: "Score") -> "Score":
        return Score._make(map(add, self, other))

    def flipped(self) -> "Score":
        """As the opponent sees it."""
        return Score(self.losses, self.draws, self.wins)


_NOTHING, _WIN, _DRAW, _LOSS = Score(), Score(wins=1), Score(draws=1), Score(losses=1)

Cells = dict[tuple[Entry, Entry], Score]
"""Black's score, by Black and White."""


class Row(NamedTuple):
    """A line of the standings."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    elo: float | None
    elo_err95: float | None
    rank: int | None
    """None for a bot that was removed, or a version that was replaced."""
    points: float
    version: str
    entry: Entry

    def to_dict(self) -> dict[str, object]:
        """As `standings --json` gives it."""
        return {field: getattr(self, field) for field in ROW_FIELDS}


ROW_FIELDS = Row._fields[:-1]


class Standings(NamedTuple):
    """The totals at one moment, ranked."""

    rows: list[Row]
    """Each bot's newest version, the best first."""
    all_versions: list[Row]
    groups: list[list[Entry]]
    """Bots that results connect. Ratings compare only within a group."""
    cells: Cells

    def between(self, bot: Row, other: Row) -> Score:
        return between(self.cells, bot.entry, other.entry)


class Tally:
    """Running totals of the games among some bots, in memory that does not grow with the games.

    To rate versions separately, give `versions`: the newest of each bot, where that is known.
    """

    def __init__(
        self,
        names: Sequence[str],
        sprt: Sprt | None = None,
        versions: Mapping[str, str] | None = None,
    ) -> None:
        self.names = list(names)
        self.versions = None if versions is None else dict(versions)
        self.games = 0
        self.forfeits: Counter[tuple[str, str]] = Counter()
        """By bot and reason."""
        self.played_as: dict[str, dict[str, None]] = {name: {} for name in names}
        """Each bot's versions, the one that played last at the end."""
        self.pairs = [0] * 5
        """With two bots: the whole pairs in which the first scored 0, 1/2, 1, 1 1/2 and 2."""
        self.trial = Trial(sprt) if sprt else None
        self._cells: Cells = {}
        self._totals: defaultdict[Entry, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        """Wins, draws, losses and forfeits."""
        self._last_seen: dict[str, tuple[str, Entry]] = {}  # Each bot's last version and entry.
        self._halves: dict[int, float] = {}
        self._ahead: dict[int, float] = {}  # By round: pairs that ended before an earlier one.

    def admit(self, name: str) -> None:
        """Count the games of one more bot from now on."""
        if name not in self.played_as:
            self.played_as[name] = {}
            self.names.append(name)

    def add(self, result: Result) -> bool:
        """Count a game, if it was between two of these bots, and say whether it was."""
        known = self.played_as
        if result.black not in known or result.white not in known or result.result == "Void":
            return False
        black = self._played(result.black, result.black_version)
        white = self._played(result.white, result.white_version)
        score = black_score(result)
        self.games += 1
        earlier = self._cells.get((black, white))
        self._cells[black, white] = earlier.plus(score) if earlier else score
        self._totals[black][outcome := score.index(1)] += 1
        self._totals[white][2 - outcome] += 1
        if result.reason in FORFEITS:
            loser = white if score.wins else black
            self.forfeits[loser.name, result.reason] += 1
            self._totals[loser][3] += 1
        if len(self.names) == 2 and {black, white} == set(map(self.newest, self.names)):
            self._add_half(result)
        return True

    def version(self, name: str) -> str:
        """A bot's newest version if that is known, or else the last that played."""
        return (self.versions or {}).get(name) or self._last_played(name)

    def newest(self, name: str) -> Entry:
        return Entry(name, "" if self.versions is None else self.version(name))

    def between(self, bot: str, other: str) -> Score:
        """The score of one bot's newest version against another's."""
        return between(self._cells, self.newest(bot), self.newest(other))

    def standings(
        self, anchor: tuple[str, float] | None = None, *, rated: bool = True
    ) -> Standings:
        """The rows by Elo."""
        entries, pooled = self._entries()
        cells = _pooled(self._cells, pooled) if pooled else self._cells.copy()
        totals = {entry: [0, 0, 0, 0] for entry in entries}
        for entry, own in self._totals.items():
            shared = pooled.get(entry, entry)
            totals[shared] = list(map(add, totals.get(shared, (0, 0, 0, 0)), own))

        ratings, groups = self._rate(entries, cells, anchor) if rated else ({}, [])
        rows = []
        for entry in entries:
            wins, draws, losses, forfeits = totals[entry]
            total = Score(wins, draws, losses)
            counts = total.games, *total, forfeits
            rating = ratings.get(entry, (None, None))
            rank = 0 if entry == self.newest(entry.name) else None
            version = self.version(entry.name) if self.versions is None else entry.version
            rows.append(Row(entry.name, *counts, *rating, rank, total.points, version, entry))
        rows.sort(key=lambda row: (row.elo is None, -round(row.elo or 0, 3), row.losses - row.wins))
        return numbered(rows, groups, cells)

    def _played(self, name: str, version: str | None) -> Entry:
        if (last := self._last_seen.get(name)) and last[0] == version:
            return last[1]
        history = self.played_as[name]
        if version is None:  # It forfeited before its handshake.
            if not history:
                return self.newest(name)
            version = self._last_played(name)
        history.pop(version, None)
        history[version] = None
        entry = Entry(name, "" if self.versions is None else version)
        self._last_seen[name] = version, entry
        return entry

    def _last_played(self, name: str) -> str:
        return next(reversed(self.played_as[name]), "")

    def _entries(self) -> tuple[list[Entry], dict[Entry, Entry]]:
        """Who gets a row, and which versions share one."""
        if self.versions is None:
            return [Entry(name) for name in self.names], {}
        careers = []
        for name in self.names:
            earlier = [Entry(name, version) for version in reversed(self.played_as[name])]
            careers.append(list(dict.fromkeys([self.newest(name), *earlier])))
        kept = MOST_VERSIONS
        while kept > 1 and sum(min(len(career), kept) for career in careers) > _MOST_RATED:
            kept -= 1
        entries: list[Entry] = []
        pooled: dict[Entry, Entry] = {}
        for career in careers:
            entries += career[:kept]
            if career[kept:]:
                entries.append(Entry(career[0].name, EARLIER_VERSIONS))
                pooled |= dict.fromkeys(career[kept:], entries[-1])
        return entries, pooled

    def _rate(
        self, entries: list[Entry], cells: Cells, anchor: tuple[str, float] | None
    ) -> tuple[dict[Entry, tuple[float | None, float | None]], list[list[Entry]]]:
        from touchline.stats.ratings import fit

        # The anchor's newest version that has played. Each bot's newest comes first.
        veterans = {entry for seats in cells for entry in seats}
        pinned = next(
            (e for e in entries if anchor and e.name == anchor[0] and e in veterans), None
        )
        base = anchor[1] if anchor else 0.0
        fitted = fit(entries, cells, (pinned, base))
        ratings = {entry: (fitted.elo[entry], fitted.err95[entry]) for entry in entries}

        # Two bots have one Elo difference, which is the match's own wherever that is defined.
        if len(entries) == len(self.names) == 2 and (lead := estimate(self.pairs)).elo is not None:
            first, second = entries
            share = 0.5 if pinned is None else float(pinned == second)
            for entry, part in ((first, share), (second, share - 1)):
                error = (
                    fitted.err95[entry] if lead.elo_err95 is None else lead.elo_err95 * abs(part)
                )
                ratings[entry] = base + part * lead.elo, error
        return ratings, fitted.groups

    def _add_half(self, result: Result) -> None:
        points = result.points(self.names[0])
        if result.pair not in self._halves:
            self._halves[result.pair] = points
            return
        points += self._halves.pop(result.pair)
        self.pairs[int(2 * points)] += 1
        # In schedule order: quick games are no fair sample of all games.
        if (trial := self.trial) and not trial.verdict:
            self._ahead[result.round] = points
            while not trial.verdict and trial.pairs + 1 in self._ahead:
                trial.add(self._ahead.pop(trial.pairs + 1))


def _pooled(cells: Cells, pooled: Mapping[Entry, Entry]) -> Cells:
    """The same games, with some entries counted as others."""
    sums: Cells = {}
    for (black, white), score in cells.items():
        seats = pooled.get(black, black), pooled.get(white, white)
        sums[seats] = sums.get(seats, _NOTHING).plus(score)
    return sums


def black_score(result: Result) -> Score:
    return _DRAW if result.winner is None else _WIN if result.winner == result.black else _LOSS


def between(cells: Cells, bot: Entry, other: Entry) -> Score:
    """The score of `bot` against `other`, with either colour."""
    return cells.get((bot, other), _NOTHING).plus(cells.get((other, bot), _NOTHING).flipped())


def numbered(rows: Iterable[Row], groups: list[list[Entry]], cells: Cells) -> Standings:
    """Standings in this order. The rows that have a rank get 1, 2, 3 and so on."""
    every, ranked = [], list[Row]()
    for row in rows:
        if row.rank is not None:
            ranked.append(row := row._replace(rank=len(ranked) + 1))
        every.append(row)
    return Standings(ranked, every, groups, cells)

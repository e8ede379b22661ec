"""What the stored games add up to."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from touchline.stats.sprt import Sprt, Trial
from touchline.store.database import Result, Store
from touchline.store.record import FORFEITS


class Row(NamedTuple):
    name: str
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    elo: float | None
    elo_err95: float | None


class Standings(NamedTuple):
    rows: list[Row]
    """The best first."""
    groups: list[list[str]]
    """Bots that results connect. Ratings compare only within a group."""
    tally: "Tally"


class Tally:
    """Running totals of the games among some bots, in memory that does not grow with the games."""

    def __init__(self, names: Sequence[str], sprt: Sprt | None = None) -> None:
        self.names = list(names)
        self.games = 0
        self.forfeits: Counter[tuple[str, str]] = Counter()
        """By bot and reason."""
        self.pairs = [0] * 5
        """With two bots: the whole pairs in which the first scored 0, 1/2, 1, 1 1/2 and 2."""
        self.trial = Trial(sprt) if sprt else None
        self._members = frozenset(names)
        self._cells: dict[tuple[str, str], list[int]] = {}
        self._halves: dict[int, float] = {}
        self._ahead: dict[int, float] = {}  # By round: pairs that ended before an earlier one.

    def add(self, result: Result) -> None:
        black, white, winner = result.black, result.white, result.winner
        if black not in self._members or white not in self._members or result.result == "Void":
            return
        self.games += 1
        cell = self._cells.setdefault((black, white), [0, 0, 0])
        cell[0 if winner == black else 2 if winner == white else 1] += 1
        if result.reason in FORFEITS:
            self.forfeits[white if winner == black else black, result.reason] += 1
        if len(self.names) == 2:
            self._add_half(result)

    @property
    def colours(self) -> tuple[int, int, int]:
        """Black's wins, draws, White's wins."""
        cells = list(self._cells.values())
        black, draws, white = (sum(cell[index] for cell in cells) for index in range(3))
        return black, draws, white

    def between(self, bot: str, other: str) -> tuple[int, int, int]:
        """Wins, draws and losses of `bot` against `other`."""
        black = self._cells.get((bot, other), (0, 0, 0))
        white = self._cells.get((other, bot), (0, 0, 0))
        return black[0] + white[2], black[1] + white[1], black[2] + white[0]

    def totals(self, bot: str) -> tuple[int, int, int]:
        """Wins, draws and losses against everyone."""
        wins, draws, losses = map(
            sum, zip(*(self.between(bot, other) for other in self.names), strict=True)
        )
        return wins, draws, losses

    def leader(self) -> tuple[str, float]:
        """Who has the most points, and how many."""
        totals = {name: self.totals(name) for name in self.names}
        points = {name: wins + draws / 2 for name, (wins, draws, _) in totals.items()}
        return max(points.items(), key=lambda entry: entry[1])

    def standings(
        self, anchor: tuple[str, float] | None = None, *, rated: bool = True
    ) -> Standings:
        """Safe in a thread while games are added."""
        from touchline.stats.ratings import fit

        cells = {seats: tuple(cell) for seats, cell in self._cells.copy().items()}
        ratings = fit(self.names, cells if rated else {}, anchor if rated else None)
        rows = []
        for name in self.names:
            totals = self.totals(name)
            forfeits = sum(self.forfeits[name, reason] for reason in FORFEITS)
            rating = ratings.elo[name], ratings.err95[name]
            rows.append(Row(name, sum(totals), *totals, forfeits, *rating))
        rows.sort(key=lambda row: (row.elo is None, -(row.elo or 0), row.losses - row.wins))
        return Standings(rows, ratings.groups, self)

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


def tally(store: Store, names: Sequence[str] | None = None, sprt: Sprt | None = None) -> Tally:
    """Add up the stored games among these bots; by default, among all."""
    if names is None:
        names = sorted({bot for game in store.all_results() for bot in (game.black, game.white)})
    total = Tally(names, sprt)
    for result in store.all_results():
        total.add(result)
    return total

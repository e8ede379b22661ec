"""What games show besides who won: how they ended, by how much, and what the machine did."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from msgspec import Struct

from touchline.games import Outcome
from touchline.stats.elo import Z95
from touchline.store.database import Result
from touchline.store.notes import BotNotes, Notes


class Margins(Struct, frozen=True):
    """A bot's leads in the game's count, where a game ended with one. A deficit is negative."""

    games: int = 0
    total: float = 0.0
    squares: float = 0.0
    least: float = math.inf
    most: float = -math.inf

    def plus(self, lead: float) -> "Margins":
        sums = self.games + 1, self.total + lead, self.squares + lead**2
        return Margins(*sums, min(self.least, lead), max(self.most, lead))

    @property
    def mean(self) -> float:
        return self.total / self.games

    @property
    def err95(self) -> float | None:
        if self.games < 2:
            return None
        variance = max(self.squares - self.total * self.mean, 0) / (self.games - 1)
        return Z95 * math.sqrt(variance / self.games)


_NO_MARGINS, _NO_USAGE = Margins(), BotNotes()


@dataclass
class Observations:
    """Running totals over the games that count in the standings."""

    reasons: Counter[str] = field(default_factory=Counter)
    margins: dict[str, Margins] = field(default_factory=dict)
    usage: dict[str, BotNotes] = field(default_factory=dict)
    """Sums over each bot's games, but for the peak."""
    duplicates: int = 0
    frozen_seconds: float = 0.0
    calls: int = 0
    """Games that adjudication would have ended, but that were played out."""
    wrong_calls: int = 0

    def add(self, result: Result, notes: Notes) -> None:
        self.reasons[result.reason] += 1
        self.duplicates += result.repeats
        self.frozen_seconds += notes.frozen_seconds
        if notes.called:
            self.calls += 1
            self.wrong_calls += notes.called != result.winner
        margin = _margin_in(result.result) if notes.margin is None else notes.margin
        if margin is not None:
            for bot, lead in ((result.black, margin), (result.white, -margin)):
                self.margins[bot] = self.margins.get(bot, _NO_MARGINS).plus(lead)
        for bot, used in notes.bots.items():
            self.usage[bot] = _sum(self.usage.get(bot, _NO_USAGE), used)

    def copy(self) -> Self:
        return replace(
            self, reasons=self.reasons.copy(), margins=self.margins.copy(), usage=self.usage.copy()
        )


@lru_cache(1024)
def _margin_in(result: str) -> float | None:
    """Black's lead, for a game without notes, as from version 1."""
    outcome = Outcome(result, "")
    margin = outcome.margin
    return -margin if margin and outcome.winner == "white" else margin


def _sum(one: BotNotes, other: BotNotes) -> BotNotes:
    return BotNotes(
        cpu_seconds=one.cpu_seconds + other.cpu_seconds,
        peak_mb=max(one.peak_mb, other.peak_mb),
        charged_seconds=one.charged_seconds + other.charged_seconds,
        starved_seconds=one.starved_seconds + other.starved_seconds,
        refunded_seconds=one.refunded_seconds + other.refunded_seconds,
    )

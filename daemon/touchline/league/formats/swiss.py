"""The Swiss system: each round is paired from the results of those before it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import trio

from touchline.store.database import Result

from .format import Availability, Format, Meeting, rounds_in
from .swiss_pairing import swiss


class Swiss(Format):
    """A round begins once every game of the last has been heard.

    If the bots change during a round, those that have no meeting in it yet are paired afresh.
    """

    def __init__(
        self, byes: Mapping[int, str], keep_bye: Callable[[int, str | None], None], by_points: bool
    ) -> None:
        """`byes` says who sat out each round so far. `keep_bye` stores a change, and may block."""
        self._bye_of: dict[int, str | None] = dict(byes)
        self._keep_bye, self._by_points = keep_bye, by_points
        self._round = self._scored = 0
        self._points: dict[str, float] = defaultdict(float)
        self._met: Counter[frozenset[str]] = Counter()
        self._byes: Counter[str] = Counter()
        self._unscored: dict[int, dict[frozenset[str], Counter[str]]] = defaultdict(dict)
        """By round and meeting, the half points of each bot."""
        self._unplayed: list[tuple[str, str]] | None = None
        """None while the round has to be paired."""
        self._names: list[str] = []
        self._enrolments = 0

    def enrol(self, names: Sequence[str], resting: Collection[str], games: int | None) -> None:
        active = [name for name in names if name not in resting]
        if active != self._names:
            self._names, self._unplayed = active, None
            self._enrolments += 1
        self._last = rounds_in(games)

    def hear(self, result: Result) -> None:
        self._round = max(self._round, result.round)
        halves = self._meeting(result.round, result.black, result.white)
        for name in (result.black, result.white):
            halves[name] += round(2 * result.points(name))

    def forget(self, name: str) -> None:
        self._points[name] = self._byes[name] = 0
        self._met = Counter({bots: n for bots, n in self._met.items() if name not in bots})

    async def next(self, availability: Availability) -> Meeting | None:
        while True:
            if len(self._names) < 2 or self._round > self._last:
                return None
            if self._round and self._unplayed is None:
                await self._pair()
            elif not self._unplayed and availability.quiet and self._round < self._last:
                self._round, self._unplayed = self._round + 1, None
            else:
                break
        for bots in self._unplayed or ():
            if availability.obstacle(*bots) is None:
                assert self._unplayed
                self._unplayed.remove(bots)
                self._meeting(self._round, *bots)
                return Meeting(self._round, *bots)
        return None

    def is_exhausted(self) -> bool:
        if len(self._names) < 2 or self._round > self._last:
            return True
        return self._round == self._last and len(self._unseated()) < 2 and not self._unplayed

    def total(self) -> int | None:
        return None if self._last == float("inf") else 2 * int(self._last) * (len(self._names) // 2)

    def awaited(self) -> set[str]:
        return {name for bots in self._unplayed or () for name in bots}

    def _meeting(self, round: int, *bots: str) -> Counter[str]:
        return self._unscored[round].setdefault(frozenset(bots), Counter())

    def _unseated(self) -> list[str]:
        seated = {name for bots in self._unscored[self._round] for name in bots}
        return [name for name in self._names if name not in seated]

    async def _pair(self) -> None:
        self._score_earlier_rounds()
        round, names, enrolment = self._round, self._names, self._enrolments
        given, unseated = set(self._unscored[round]), self._unseated()
        after = int(min(self._last - round, len(names)))
        standing = dict(self._points), self._met.copy(), self._byes.copy()

        def pair() -> list[tuple[str, str]]:
            meetings = swiss(names, *standing, after)
            if not given <= set(map(frozenset, meetings)):  # The bots have changed since.
                meetings = swiss(unseated, *standing, after)
            left_out = set(unseated).difference(*meetings)
            # A bot that is paused after its bye keeps it, unless another now needs it.
            if left_out or self._bye_of.get(round) in unseated:
                self._bye_of[round] = left_out.pop() if left_out else None
                self._keep_bye(round, self._bye_of[round])
            return [bots for bots in meetings if frozenset(bots) not in given]

        unplayed = await trio.to_thread.run_sync(pair)
        if enrolment == self._enrolments:
            self._unplayed = unplayed

    def _score_earlier_rounds(self) -> None:
        for round in sorted(earlier for earlier in self._unscored if earlier < self._round):
            meetings = self._unscored.pop(round)
            for halves in meetings.values():
                for name in halves:
                    self._points[name] += halves[name] / 2
            if round <= self._scored:  # The late half of a pair, whose bot had been paused.
                continue
            self._scored = round
            self._met.update(meetings.keys())
            if self._by_points:  # As in the standings: a bye is a won meeting, and absence is not.
                sat_out, points = set(filter(None, [self._bye_of.get(round)])), 2
            else:  # For pairing alone, any round that a bot missed is a drawn meeting.
                sat_out, points = set(self._names).difference(*meetings), 1
            for name in sat_out if meetings else ():
                self._points[name] += points
                self._byes[name] += 1

"""Choosing a ladder's next meeting: the bot whose turn it is, and its most informative rival."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import sqrt
from statistics import median

from touchline.stats.elo import expected_score

_UNRATED_ERR95 = 800.0
_MOST_SPEED_UP = 8.0  # how many times sooner than usual an uncertain bot's turn may come
_SHORTLIST = 48  # opponents that are weighed, of those nearest in rating


class Matchmaker:
    """Chooses a ladder's meetings, from the ratings and from who has met whom in this run."""

    def __init__(self) -> None:
        self._turn = 0
        self._last_turn: dict[str, int] = {}
        self._last_opponent: dict[str, str] = {}
        self._met: Counter[frozenset[str]] = Counter()
        self._linked: dict[str, set[str]] = {}  # the bots that a chain of meetings leads to

    def choose(
        self,
        free: Sequence[str],
        busy: Collection[str],
        elo: Mapping[str, float | None],
        err95: Mapping[str, float | None],
    ) -> tuple[str, str] | None:
        """Pick and remember the next meeting of two free bots, or None to wait for another."""
        if len(free) < 2 or (len(free) == 2 and busy and self._just_met(*free)):
            return None
        present = [*free, *busy]
        doubt = dict(zip(present, map(_doubt, map(err95.get, present)), strict=True))
        bot = self._most_urgent(free, doubt)
        middle = median([value for value in map(elo.get, present) if value is not None] or [0.0])
        own = middle if (value := elo.get(bot)) is None else value
        gaps = {
            name: abs((middle if (value := elo.get(name)) is None else value) - own)
            for name in self._eligible(bot, free)
        }

        def information(name: str) -> float:
            # Take the two as close as their intervals allow. Otherwise a gap that chance has
            # widened would keep apart the only bots whose games could close it.
            joint_doubt = doubt[bot] + doubt[name]
            score = expected_score(max(gaps[name] - sqrt(joint_doubt), 0))
            return score * (1 - score) * joint_doubt / sqrt(1 + self._met[frozenset((bot, name))])

        nearest = (
            sorted(gaps, key=gaps.__getitem__)[:_SHORTLIST] if len(gaps) > _SHORTLIST else gaps
        )
        opponent = max(nearest, key=information)
        self._remember(bot, opponent)
        one, other = sorted((bot, opponent), key=free.index)
        return one, other

    def forget(self, name: str) -> None:
        """Take a bot for a newcomer."""
        self._last_turn.pop(name, None)
        self._last_opponent.pop(name, None)
        self._linked.pop(name, {name}).remove(name)
        self._met = Counter({bots: n for bots, n in self._met.items() if name not in bots})

    def _most_urgent(self, free: Sequence[str], doubt: Mapping[str, float]) -> str:
        """The bot that has waited longest, weighted by its doubt. The cap lets every turn come."""
        usual, now, never = median(doubt.values()), self._turn + 1, -len(doubt)
        urgencies = [
            (now - self._last_turn.get(name, never))
            * (min(doubt[name] / usual, _MOST_SPEED_UP) if doubt[name] > usual else 1)
            for name in free
        ]
        return free[urgencies.index(max(urgencies))]

    def _eligible(self, bot: str, free: Sequence[str]) -> list[str]:
        """Prefers new opponents, then those not linked to the bot, then any but its last."""
        others = [name for name in free if name != bot]
        last = self._last_opponent.get(bot, "")
        just_met = [last] if self._just_met(bot, last) else []
        for avoided in (self._last_turn, self._linked.get(bot, ()), just_met):
            others = [name for name in others if name not in avoided] or others
        return others

    def _just_met(self, one: str, other: str) -> bool:
        return self._last_opponent.get(one) == other and self._last_opponent.get(other) == one

    def _remember(self, one: str, other: str) -> None:
        self._turn += 1
        self._last_turn[one] = self._last_turn[other] = self._turn
        self._last_opponent[one], self._last_opponent[other] = other, one
        self._met[frozenset((one, other))] += 1
        if other not in self._linked.get(one, ()):
            merged = self._linked.get(one, {one}) | self._linked.get(other, {other})
            self._linked.update(dict.fromkeys(merged, merged))


def _doubt(err95: float | None) -> float:
    """In proportion to a rating's variance, and never zero, not even for the anchor."""
    return 1 + (_UNRATED_ERR95 if err95 is None else err95) ** 2

"""Who meets whom. A meeting is two bots, the one listed earlier first."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import median

from touchline.stats.elo import expected_score

Meeting = tuple[str, str]
_Places = tuple[int, int]

_FEW_CHOICES = 10  # with more new opponents left for each bot, a dead end is far off
_PLANS = 50
_UNRATED_ERR95 = 800.0
_MOST_HASTE = 8.0  # how many times sooner than usual an uncertain bot's turn may come


def round_robin(names: Sequence[str]) -> list[Meeting]:
    """Every meeting once, by the circle method: no bot plays again until the others have."""
    seats = list(range(len(names) + len(names) % 2))  # with an odd number, the last seat is empty
    meetings = []
    for _ in seats[1:]:
        for table in range(len(seats) // 2):
            one, other = sorted((seats[table], seats[-1 - table]))
            if other < len(names):
                meetings.append((names[one], names[other]))
        seats.insert(1, seats.pop())
    return meetings


def gauntlet(names: Sequence[str]) -> list[Meeting]:
    """The first bot against each of the rest."""
    return [(names[0], name) for name in names[1:]]


def swiss(
    names: Sequence[str],
    points: Mapping[str, float],
    met: Mapping[frozenset[str], int],
    byes: Mapping[str, int],
    rounds_after: int = 0,
) -> list[Meeting]:
    """The next round, leaders first. The bot that is left out, if any, has the bye.

    Only a bot with the fewest byes can have it. After that the aims are, in order: the fewest
    earlier meetings, no rematch forced in the `rounds_after` this one, the lowest bot for the bye,
    the closest scores, and the closest places.
    """
    ranked = sorted(names, key=lambda name: -points.get(name, 0))
    costs: dict[_Places, tuple[int, ...]] = {}
    for (high, one), (low, other) in combinations(enumerate(ranked), 2):
        gap = round(2 * (points.get(one, 0) - points.get(other, 0)))
        costs[high, low] = (met.get(frozenset((one, other)), 0), 0, gap**2, (low - high) ** 2)
    bye = len(ranked)  # the place of an opponent who is not there
    if len(ranked) % 2:
        fewest = min(byes.get(name, 0) for name in ranked)
        for place, name in enumerate(ranked):
            if byes.get(name, 0) == fewest:
                costs[place, bye] = (0, bye - place, 0, 0)

    def is_new(high: int, low: int) -> bool:
        return not (byes.get(ranked[high]) if low == bye else costs[high, low][0])

    def total(round: list[_Places]) -> list[int]:
        return [sum(aim) for aim in zip(*(costs[two] for two in round), strict=True)]

    unmet = {two for two in costs if is_new(*two)}
    best = min(_look_ahead(_cheapest(costs), unmet, rounds_after), key=total)
    meetings = [(ranked[high], ranked[low]) for high, low in best if low != bye]
    return [_as_listed(meeting, names) for meeting in meetings]


def _look_ahead(round: list[_Places], unmet: set[_Places], after: int) -> list[list[_Places]]:
    """This round alone, or if it forces a rematch in so many after it, some rounds that do not."""
    if not (round and unmet.issuperset(round)):
        return [round]
    choices = min(Counter(place for two in unmet for place in two).values())
    ahead = min(after, choices - 1) if choices <= _FEW_CHOICES else 0
    if not ahead or _plan(unmet - set(round), len(round), ahead):
        return [round]
    return _plan(unmet, len(round), ahead + 1) or [round]


def _plan(unmet: set[_Places], tables: int, rounds: int) -> list[list[_Places]]:
    """So many full rounds with no rematch, or none. That is NP-hard, so this tries its luck."""
    luck = random.Random(0)
    for _ in range(_PLANS):
        left, plan = set(unmet), list[list[_Places]]()
        while (
            len(round := _cheapest({two: (luck.randrange(99),) for two in sorted(left)})) == tables
        ):
            plan.append(round)
            left -= set(round)
            if len(plan) == rounds:
                return plan
    return []


def _cheapest(costs: Mapping[_Places, tuple[int, ...]]) -> list[_Places]:
    """The largest matching whose costs add up to the least tuple."""
    import rustworkx

    places = 1 + max((low for _, low in costs), default=-1)
    # Each aim is scaled to outweigh any total of the later ones. The last is seeded noise,
    # because the library settles a tie differently from run to run.
    noise = random.Random(0)
    weights = [int(noise.random() * 2**32) for _ in costs]
    for aim in reversed(list(zip(*costs.values(), strict=True))):
        scale = places // 2 * max(weights) + 1
        least = min(aim)
        weights = [w + scale * (cost - least) for w, cost in zip(weights, aim, strict=True)]

    ceiling = max(weights, default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(places))
    graph.add_edges_from([(*edge, ceiling - w) for edge, w in zip(costs, weights, strict=True)])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(edge), max(edge)) for edge in matching)


def _as_listed(meeting: Meeting, names: Sequence[str]) -> Meeting:
    one, other = sorted(meeting, key=names.index)
    return one, other


class Ladder:
    """The matchmaker of a ladder. It remembers a few numbers for each bot and each two bots."""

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
    ) -> Meeting | None:
        """Pick and remember the next meeting of two free bots, or None to wait for another."""
        if len(free) < 2 or (len(free) == 2 and busy and self._just_met(*free)):
            return None
        present = [*free, *busy]
        known = [value for name in present if (value := elo.get(name)) is not None]
        middle = median(known or [0.0])
        rating = {name: middle if (value := elo.get(name)) is None else value for name in free}
        doubt = {name: _doubt(err95.get(name)) for name in present}
        usual_doubt = median(doubt.values())

        def urgency(name: str) -> float:
            # Haste is bounded and waiting is not, so every bot's turn comes.
            waited = self._turn + 1 - self._last_turn.get(name, -len(present))
            return waited * min(max(doubt[name] / usual_doubt, 1), _MOST_HASTE)

        bot = max(free, key=urgency)

        def appeal(name: str) -> tuple[bool, bool, bool, float]:
            # Take the two as close as their intervals allow. Otherwise a gap that chance has
            # widened would keep apart the only bots whose games could close it.
            joint_doubt = doubt[bot] + doubt[name]
            score = expected_score(max(abs(rating[bot] - rating[name]) - joint_doubt**0.5, 0))
            lesson = score * (1 - score) * joint_doubt
            return (
                name not in self._last_turn,
                name not in self._linked.get(bot, ()),
                not self._just_met(bot, name),
                lesson / (1 + self._met[frozenset((bot, name))]) ** 0.5,
            )

        opponent = max((name for name in free if name != bot), key=appeal)
        self._remember(bot, opponent)
        return _as_listed((bot, opponent), free)

    def _just_met(self, one: str, other: str) -> bool:
        return self._last_opponent.get(one) == other and self._last_opponent.get(other) == one

    def _remember(self, one: str, other: str) -> None:
        self._turn += 1
        self._last_turn[one] = self._last_turn[other] = self._turn
        self._last_opponent[one], self._last_opponent[other] = other, one
        self._met[frozenset((one, other))] += 1
        merged = self._linked.get(one, {one}) | self._linked.get(other, {other})
        self._linked.update(dict.fromkeys(merged, merged))


def _doubt(err95: float | None) -> float:
    """In proportion to a rating's variance, and never zero, not even for the anchor."""
    return 1 + (_UNRATED_ERR95 if err95 is None else err95) ** 2

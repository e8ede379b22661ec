"""Pairing one Swiss round, as a matching of least cost."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

_Bots = tuple[str, str]
_Places = tuple[int, int]

_FEW_CHOICES = 10  # with more new opponents left for each bot, a dead end is far off
_PLANS = 50
_NEIGHBOURS = 8
_SMALL = 128  # With more bots, each is first offered only its neighbours in the standings.


def swiss(
    names: Sequence[str],
    points: Mapping[str, float],
    met: Mapping[frozenset[str], int],
    byes: Mapping[str, int],
    rounds_after: int = 0,
) -> list[_Bots]:
    """The next round, leaders first. The bot that is left out, if any, has the bye.

    Only a bot with the fewest byes can have it. After that the aims are, in order: the fewest
    earlier meetings, no rematch forced in the `rounds_after` this one, the lowest bot for the bye,
    the closest scores, and the closest places.
    """
    ranked = sorted(names, key=lambda name: -points.get(name, 0))
    bye = len(ranked)  # the place of an opponent who is not there
    reach = len(ranked) if len(ranked) <= _SMALL else _NEIGHBOURS
    while True:
        costs = _costs(ranked, points, met, byes, reach)
        best = _cheapest(costs)
        if reach >= len(ranked) or (
            2 * len(best) >= bye and not any(costs[two][0] for two in best)
        ):
            break
        reach *= 4

    def is_new(high: int, low: int) -> bool:
        return not (byes.get(ranked[high]) if low == bye else costs[high, low][0])

    def total(round: list[_Places]) -> list[int]:
        return [sum(aim) for aim in zip(*(costs[two] for two in round), strict=True)]

    if reach >= len(ranked):
        unmet = {two for two in costs if is_new(*two)}
        best = min(_look_ahead(best, unmet, rounds_after), key=total)
    order = {name: index for index, name in enumerate(names)}
    meetings = [(ranked[high], ranked[low]) for high, low in best if low != bye]
    return [(a, b) if order[a] < order[b] else (b, a) for a, b in meetings]


def _costs(
    ranked: Sequence[str],
    points: Mapping[str, float],
    met: Mapping[frozenset[str], int],
    byes: Mapping[str, int],
    reach: int,
) -> dict[_Places, tuple[int, ...]]:
    """For each two places within `reach`, and each bye: how far it falls short of each aim."""
    costs: dict[_Places, tuple[int, ...]] = {}
    for high, one in enumerate(ranked):
        for low, other in enumerate(ranked[high + 1 : high + 1 + reach], high + 1):
            gap = round(2 * (points.get(one, 0) - points.get(other, 0)))
            costs[high, low] = (met.get(frozenset((one, other)), 0), 0, gap**2, (low - high) ** 2)
    if (bye := len(ranked)) % 2:
        fewest = min(byes.get(name, 0) for name in ranked)
        for place, name in enumerate(ranked):
            if byes.get(name, 0) == fewest:
                costs[place, bye] = (0, bye - place, 0, 0)
    return costs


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
    """So many full rounds with no rematch, or none. That is NP-hard, so the search is random."""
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

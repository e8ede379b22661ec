"""Belt's `search`: plan some good turns, and play the one that best stands being answered."""

from contextlib import suppress
from math import inf
from random import Random
from time import perf_counter

from touchline.games import Belt, opponent

from . import greedy
from .planner import WON, OutOfTime, Plan, Planner, by_value
from .position import Position
from .turns import write_turn

_WIDTH = 4  # first relocations that are followed up
_FINALISTS = 2  # turns that the opponent gets to answer
_SECONDS_A_PIECE = 30e-6  # with less time than this, no plan would be finished


class Search:
    """The work for a turn is fixed, and a clock can only cut it short."""

    def __init__(self) -> None:
        # The first call of each shapely operation is slow, so make those off the clock.
        game, random = Belt(size=6), Random(0)
        while game.to_move and game.turn < 12:
            game.play(self.choose(game, random, None))

    def choose(self, game: Belt, random: Random, seconds: float | None) -> str:
        """A legal turn within `seconds`: `greedy`'s, if there is no time for a plan."""
        assert game.to_move
        deadline = inf if seconds is None else perf_counter() + seconds
        if seconds is not None and seconds < _SECONDS_A_PIECE * sum(game.score()):
            return greedy.choose(game, random)
        plans: list[Plan] = []
        with suppress(OutOfTime):
            # One by one, to keep those that are finished in time.
            for plan in Planner(game.to_move, random, deadline).turns(Position.of(game), _WIDTH):
                plans.append(plan)
        if not plans:
            return greedy.choose(game, random)
        plans.sort(key=by_value, reverse=True)
        best = _best_answered(plans[:_FINALISTS], opponent(game.to_move), random, deadline)
        return write_turn(best.relocations)


def _best_answered(plans: list[Plan], answerer: str, random: Random, deadline: float) -> Plan:
    """The best of these plans, which come best first, once each has met its best answer."""
    best, best_value = plans[0], -inf
    if best.value == WON or len(plans) == 1:
        return best
    seed = random.random()  # the same luck for every answer, so that the plans alone differ
    with suppress(OutOfTime):
        for plan in plans:
            answer = max(
                Planner(answerer, Random(seed), deadline).turns(plan.position, 1), key=by_value
            )
            if (value := plan.value - answer.value) > best_value:
                best, best_value = plan, value
    return best

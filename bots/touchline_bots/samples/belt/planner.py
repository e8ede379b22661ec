"""Good turns for one player, found by a beam search over both relocations."""

from collections.abc import Callable, Collection, Iterator
from heapq import nlargest
from itertools import islice
from operator import attrgetter
from random import Random
from time import perf_counter
from typing import NamedTuple

from touchline.games import opponent
from touchline.games.belt.geometry import Point
from touchline.games.belt.notation import Relocation

from .position import Position
from .regions import breaking_places, closing_places
from .turns import random_places

# Values are in pieces of lead, so turning an enemy over is worth 2.
WON = 10_000.0
_THREAT = 0.45  # an enemy left belted, which its owner must spend a relocation to save
_EXPOSED = 0.8  # a friend left belted

# How many of each kind are tried.
_ATTACKED = 6  # enemies to close a belt on
_CLOSERS = 2  # places beside each of those
_DEFENDED = 2  # friends to break a belt around
_OPEN_PLACES = 3
_SOURCES = 3  # pieces of each kind to lift
_LIFTS = 2  # the best of those, to put down again

by_value = attrgetter("value")


class OutOfTime(Exception):
    """The deadline has passed."""


class Plan(NamedTuple):
    value: float
    relocations: tuple[Relocation, ...]
    position: Position
    """What the relocations leave."""


class _Attacks(NamedTuple):
    """Ways to close belts on enemies."""

    places: list[Point]
    """A piece put here completes a belt."""
    friends: list[Point]
    """Each is all that keeps some group from being a belt."""


class Planner:
    """Plans for `mover`, and raises OutOfTime once `perf_counter` passes the deadline."""

    def __init__(self, mover: str, random: Random, deadline: float) -> None:
        self._mover, self._enemy = mover, opponent(mover)
        self._random = random
        self._deadline = deadline

    def turns(self, position: Position, width: int) -> Iterator[Plan]:
        """For each of the `width` best first relocations, the best turn that starts with it."""
        attacks = self._find_attacks(position)
        firsts = self._extend(Plan(0, (), position), attacks, self._value_midway)
        for first in nlargest(width, firsts, key=by_value):
            yield max(self._extend(first, attacks, self._value_after), key=by_value)

    def _extend(
        self, plan: Plan, attacks: _Attacks, value: Callable[[Position], float]
    ) -> Iterator[Plan]:
        """Plans that are one relocation longer. There is always one."""
        position = plan.position
        lifted = {source: position.lift(source) for source in self._sources(position, attacks)}
        for source in nlargest(_LIFTS, lifted, key=lambda source: value(lifted[source])):
            stays_enemy = not position.recolor and source in position.belted[self._enemy]
            targets = [None] if stays_enemy else [*self._places(lifted[source], attacks), source]
            for target in targets:
                self._check_clock()
                after = lifted[source].put(target, self._mover)
                yield Plan(value(after), (*plan.relocations, (source, target)), after)

    # Candidates

    def _sources(self, position: Position, attacks: _Attacks) -> list[Point | None]:
        prey, exposed = position.belted[self._enemy], position.belted[self._mover]
        sources = self._sample(prey, _SOURCES) + self._sample(exposed, _SOURCES)
        sources += [friend for friend in attacks.friends if friend in position.groups]
        if position.supply:
            return [None, *sources]
        if not prey:
            sources += self._sample(position.board.pieces(self._mover), _SOURCES)
        return [*sources]

    def _places(self, position: Position, attacks: _Attacks) -> Iterator[Point]:
        """Free places that attack, that defend, and that are merely open."""
        yield from filter(position.is_free, attacks.places)
        for piece in self._sample(position.belted[self._mover], _DEFENDED):
            hints = breaking_places(piece, position.groups[piece], position.board.size)
            yield from filter(position.is_free, hints)
            self._check_clock()
        yield from islice(random_places(position.board, self._random), _OPEN_PLACES)

    def _find_attacks(self, position: Position) -> _Attacks:
        board, groups = position.board, position.groups
        enemies = board.pieces(self._enemy)
        self._random.shuffle(enemies)
        closers: list[list[Point]] = []
        friends = []
        for piece in enemies:
            self._check_clock()
            group, loose = groups[piece], position.loose(piece)
            if len(group) > 3 and len(loose) == 1 and board.colours.get(loose[0]) == self._mover:
                friends += loose
            # One more piece gives each member one more link at most.
            if len(closers) < _ATTACKED and loose and all(groups[m] & group for m in loose):
                hints = closing_places(piece, group, frozenset(loose), board.size)
                if free := list(filter(position.is_free, hints)):
                    closers.append(self._sample(free, _CLOSERS))
        return _Attacks([place for places in closers for place in places], friends[:_SOURCES])

    # Values

    def _value_midway(self, position: Position) -> float:
        """With a relocation to come, one belted enemy is as good as taken."""
        return self._outlook(position) + _prize(position, self._enemy)

    def _value_after(self, position: Position) -> float:
        """With the opponent to move, so is one belted friend."""
        if not position.can_act(self._enemy):
            return WON
        return self._outlook(position) - _prize(position, self._mover)

    def _outlook(self, position: Position) -> float:
        counts, belted = position.board.counts, position.belted
        lead = counts[self._mover] - counts[self._enemy]
        return lead + _THREAT * len(belted[self._enemy]) - _EXPOSED * len(belted[self._mover])

    def _sample(self, points: Collection[Point], count: int) -> list[Point]:
        return self._random.sample(sorted(points), min(count, len(points)))

    def _check_clock(self) -> None:
        if perf_counter() > self._deadline:
            raise OutOfTime


def _prize(position: Position, victim: str) -> int:
    """The most that one relocation can gain on this colour."""
    if position.belted[victim]:
        return 2 if position.recolor else 1
    return min(position.supply, 1)

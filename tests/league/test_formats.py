"""Formats by themselves: meetings out and results in, with no bots."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from touchline.league.formats.fixed import FixedSchedule, RoundRobin
from touchline.league.formats.knockout import Knockout, bracket
from touchline.league.formats.numbering import Numbering
from touchline.league.formats.swiss import Swiss
from touchline.league.formats.swiss_pairing import swiss
from touchline.store.database import Result
from touchline.store.description import Description


class Hall:
    """Everyone can play but the absent."""

    quiet, playing = True, ()

    def __init__(self, *absent):
        self.absent, self.questions, self.pairs = set(absent), 0, Numbering()

    def obstacle(self, *bots):
        self.questions += 1
        return next((bot for bot in bots if bot in self.absent), None)

    def is_cleared(self, obstacle):
        self.questions += 1
        return obstacle not in self.absent

    async def play(self, format, winner=min, most=10**6):
        """Play meetings until there is none, and return their results."""
        results = []
        while len(results) < 2 * most and (meeting := await format.next(self)):
            id, bots = 2 * (meeting.pair or self.pairs.take()), (meeting.first, meeting.second)
            for game, seats in ((id - 1, bots), (id, bots[::-1])):
                results.append(Result(game, meeting.round, *seats, "", "", winner(*seats), ""))
                format.hear(results[-1])
        return results


def enrolled(format, names, games=2, resting=()):
    format.enrol(list(names), resting, games)
    return format


def meetings(results):
    return [(game.round, game.black + game.white) for game in results[::2]]


async def test_an_absent_bot_holds_up_only_its_own_meetings_and_then_catches_up():
    hall, format = Hall("b"), enrolled(FixedSchedule(RoundRobin), "abc", games=4)
    assert meetings(await hall.play(format)) == [(1, "ac"), (2, "ac")]
    assert (format.is_exhausted(), format.awaited()) == (False, {"b"})
    hall.absent.clear()
    assert meetings(await hall.play(format)) == [(1, "bc"), (1, "ab"), (2, "bc"), (2, "ab")]
    assert format.is_exhausted()


async def test_the_meetings_of_an_absent_bot_are_not_looked_at_again_and_again():
    names = [f"bot{number}" for number in range(60)]
    hall = Hall("bot7")
    results = await hall.play(enrolled(FixedSchedule(RoundRobin), names, games=4))
    assert hall.questions < 3 * len(results) // 2


async def test_a_paused_bot_holds_no_run_open():
    hall, format = Hall(), enrolled(FixedSchedule(RoundRobin), "abc", resting="b")
    assert meetings(await hall.play(format)) == [(1, "ac")]
    assert (format.is_exhausted(), format.total()) == (True, 2)
    assert len(await hall.play(enrolled(format, "abc"))) == 4


async def test_a_swiss_round_is_paired_afresh_among_those_without_a_meeting():
    byes = {}
    hall, format = Hall(), enrolled(Swiss({}, byes.__setitem__, False), "abcde")
    assert (meetings(await hall.play(format, most=1)), byes) == ([(1, "ab")], {1: "e"})
    enrolled(format, "abcde", resting="c")
    assert (meetings(await hall.play(format)), byes) == ([(1, "de")], {1: None})
    assert format.is_exhausted()


async def test_a_bot_that_is_paused_after_its_bye_keeps_it():
    byes = {}
    hall, format = Hall(), enrolled(Swiss({}, byes.__setitem__, True), "abcde")
    await hall.play(format)
    await hall.play(enrolled(format, "abcde", games=4, resting="e"))
    assert byes == {1: "e"}


async def test_by_points_a_latecomer_is_paired_as_one_without_any():
    results = await Hall().play(enrolled(Swiss({}, {}.__setitem__, True), "abcd", games=4))
    resumed = Swiss({}, {}.__setitem__, True)
    for game in results:
        resumed.hear(game)
    later = await Hall().play(enrolled(resumed, "abcdyz", games=6), winner=lambda *seats: None)
    # The leader a has 4 points, b and c have 2, d has none, and y and z have 1 from their draws.
    assert {frozenset(bots) for round, bots in meetings(later) if round == 3} == {
        frozenset("ay"),
        frozenset("bc"),
        frozenset("dz"),
    }


async def test_a_swiss_round_that_is_cut_from_the_league_gives_no_more_meetings():
    hall, format = Hall(), enrolled(Swiss({}, {}.__setitem__, False), "abcd", games=4)
    await hall.play(format, most=3)
    assert await hall.play(enrolled(format, "abcd", games=2)) == []


def test_a_large_swiss_round_looks_past_its_neighbours_to_avoid_rematches():
    names = [f"bot{number:03}" for number in range(141)]
    met = {frozenset((names[0], other)): 1 for other in names[1:40]}
    pairs = swiss(names, {}, met, {})
    assert len({name for pair in pairs for name in pair}) == 140
    assert not met.keys() & set(map(frozenset, pairs))


def knockout(seeds, **terms):
    description = Description(format="knockout", seeds=tuple(seeds), **{"games": 2, **terms})
    return description, enrolled(Knockout(description), seeds)


async def test_the_best_seeds_get_the_byes_and_meet_last():
    description, format = knockout("abcdef")
    results = await Hall().play(format)
    assert meetings(results) == [(1, "de"), (1, "cf"), (2, "ad"), (2, "bc"), (3, "ab")]
    assert bracket(description, results).places == dict(
        zip("abcdef", [1, 2, 3, 3, 5, 5], strict=True)
    )
    assert format.is_exhausted()


async def test_a_level_tie_gets_its_tiebreaks_and_then_the_better_seed_goes_on():
    description, format = knockout("ba", games=4, tiebreak=2)
    results = await Hall().play(format, winner=lambda black, white: black)
    ((tie,),) = bracket(description, results).stages
    assert (tie.points, tie.pairs, tie.winner) == ((4, 4), 4, "b")


async def test_the_first_tiebreak_that_is_won_ends_the_tie():
    description, format = knockout("ab")
    winners = iter(["a", "b", None, None, "b", None])
    results = await Hall().play(format, winner=lambda *seats: next(winners))
    assert bracket(description, results).places == {"b": 1, "a": 2}


@pytest.mark.parametrize("seed", range(20))
async def test_a_knockout_resumes_exactly_from_any_of_its_pairs(seed):
    dice = Random(seed)
    seeds = "abcdefghijk"[: dice.randint(2, 11)]
    outcomes = {
        seats: dice.choice([*seats, None])
        for two in combinations(seeds, 2)
        for seats in (two, two[::-1])
    }
    description, format = knockout(seeds, games=4)
    whole = await Hall().play(format, lambda *seats: outcomes[seats])
    lost = {game.pair for game in whole if dice.random() < 0.2} | {whole[-1].pair}
    resumed = enrolled(Knockout(description), seeds)
    for game in whole:
        if game.pair not in lost:
            resumed.hear(game)
    rest = await Hall().play(resumed, lambda *seats: outcomes[seats])
    assert Counter(rest) == Counter(game for game in whole if game.pair in lost)

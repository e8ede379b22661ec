"""A kit bot's time for a move, against the referee's own clock."""

import pytest

from touchline.games import new_game
from touchline.players.clock import Clock, TimeControl
from touchline_bots import budget
from touchline_bots.budget import Budget

CONTROLS = {
    "sudden death": TimeControl.parse("10"),
    "increment": TimeControl.parse("1+0.2"),
    "overtime": TimeControl.parse("2/3x5"),
    "only overtime": TimeControl.parse("0/0.5x1"),
    "move limit": TimeControl(move=0.1),
    "both": TimeControl(main=60, increment=2, move=0.5),
}


def hear(plan, clock):
    """What the referee says before each `genmove`."""
    if clock.control.timed:
        plan.hear_time_left(*clock.as_time_left())
    plan.hear_clock(*(figure / 1000 for figure in clock.as_milliseconds()))


@pytest.fixture
def plan(monkeypatch):
    monkeypatch.setattr(budget, "monotonic", lambda: 0.0)
    return Budget()


@pytest.mark.parametrize("control", CONTROLS.values(), ids=CONTROLS)
def test_a_bot_that_spends_its_budget_uses_its_time_and_never_flags(plan, control):
    clock, game, lag, spent = Clock(control), new_game(), 0.001, []
    plan.hear_settings(*control.as_time_settings())
    for turn in range(500):
        clock.begin(turn)
        hear(plan, clock)
        plan.start(game)
        spent.append(plan.seconds + lag)
        assert spent[-1] < clock.allowance
        clock.charge(spent[-1])
        clock.end_turn()
    assert plan.timed
    assert sum(spent[:100]) > 5


def test_the_placements_of_a_handicap_share_one_limit(plan):
    clock, game = Clock(TimeControl(move=1)), new_game(handicap=9)
    plan.hear_settings(*clock.control.as_time_settings())
    while game.phase == "handicap":
        hear(plan, clock)
        plan.start(game)
        assert 0.05 < plan.seconds < clock.allowance
        clock.charge(plan.seconds + 0.001)
        game.play(game.legal_moves()[0])


def test_without_a_clock_a_move_gets_under_a_second(plan):
    clock = Clock(TimeControl())
    plan.hear_settings(*clock.control.as_time_settings())
    hear(plan, clock)
    plan.start(new_game())
    assert not plan.timed
    assert 0.5 < plan.seconds < 1

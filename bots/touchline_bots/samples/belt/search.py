"""Belt's `search`: climb to some good turns, and play the one that best stands being answered."""

from math import erf, sqrt
from pathlib import Path
from random import Random

import numpy as np

from touchline.games import Belt
from touchline.games.belt.geometry import Point

from ..thinking import Choice, Effort, Style
from .board import NOWHERE, Board
from .climb import TRIALS, Turn, climb, make_turn, new_turn
from .position import Floats, board_of
from .turns import write_turn

WEIGHTS = Path(__file__).with_name("weights.txt")

_BORROWING = 0.3  # the share of its rounds in which an answer starts from a rival's
_DECIDED = 0.001  # a chance this near to 1
_HORIZON = 400  # turns, as far as a chance to win looks
_DRIFT = 0.4  # in pieces: how far a turn moves the lead between equal players


class Search:
    """One of these plays any number of games. Making it compiles the search, or loads it."""

    usual_playouts = 2000

    def __init__(self, weights: Floats | None = None) -> None:
        self._weights = np.loadtxt(WEIGHTS, unpack=True).copy() if weights is None else weights
        self.choose(Belt(size=4), Random(0), Effort(self.usual_playouts), Style())

    def choose(self, game: Belt, random: Random, effort: Effort, style: Style) -> Choice:
        """A legal turn, even if there is no time."""
        board = board_of(game)
        weights = self._weights[board["recolor"]]

        def race(plans: list[_Plan], until: float) -> list[_Plan]:
            """Improve the plans in turn, and rank those that there was time for."""
            rounds = 0
            while not rounds or effort.spent < until:
                plans[rounds % len(plans)].improve(weights, random, rival=random.choice(plans))
                effort.done += sum(TRIALS)
                rounds += 1
            return sorted(plans[:rounds], key=lambda plan: -plan.value(style.trust))

        own_share = 1 - style.answers if board["turns_left"] > 1 else 1
        plans = race([_Plan(board) for _ in range(style.plans)], own_share / 2)
        if _chance(plans[0].value(style.trust), board) < 1 - _DECIDED:
            plans = _better_half(plans)
            plans = race(plans, own_share if len(plans) > 1 else 1)
            if effort.spent < 1:
                for plan in plans:
                    plan.await_answer()
                plans = race(plans, (1 + own_share) / 2)
                plans = race(_better_half(plans), 1)

        best = plans[0]
        line = [_write(plan.turn) for plan in (best, best.answer) if plan]
        value, most = best.value(style.trust), float(board["pieces"])
        return Choice(line[0], _chance(value, board), max(-most, min(value, most)), line)


class _Plan:
    """A turn that is being improved, and after that, the best answer that has been found to it."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self.turn = new_turn()
        self.answer: _Plan | None = None

    def improve(self, weights: Floats, random: Random, rival: "_Plan") -> None:
        plan = self.answer or self
        turn = plan.turn
        # Plans differ in few pieces, so what answers one may well answer another.
        if rival.answer and rival is not self and random.random() < _BORROWING:
            turn = rival.answer.turn.copy()
            turn["value"] = -np.inf
        climb(plan._board, turn, weights, 1, random.getrandbits(32))
        if turn["value"] >= plan.turn["value"]:
            plan.turn = turn

    def await_answer(self) -> None:
        """From now on the turn stays as it is, and `improve` works on the answer."""
        after = self._board.copy()
        make_turn(after, self.turn)
        after["mover"] ^= 1
        after["turns_left"] -= 1
        self.answer = _Plan(after)

    def value(self, trust: float) -> float:
        value = float(self.turn["value"])
        if self.answer:
            value -= trust * (value + float(self.answer.turn["value"]))
        return value


def _better_half(plans: list[_Plan]) -> list[_Plan]:
    return plans[: (len(plans) + 1) // 2]


def _chance(lead: float, board: Board) -> float:
    """That a lead lasts, if it goes on as a random walk. A draw counts as half a win."""
    spread = _DRIFT * sqrt(min(board["turns_left"] - 1, _HORIZON))
    return (1 + erf(lead / (spread * sqrt(2) or 1e-9))) / 2


def _write(turn: Turn) -> str:
    def place(x: float, y: float) -> Point | None:
        return None if x == NOWHERE else (int(x), int(y))

    sources = map(place, turn["from_x"], turn["from_y"])
    return write_turn(zip(sources, map(place, turn["x"], turn["y"]), strict=True))

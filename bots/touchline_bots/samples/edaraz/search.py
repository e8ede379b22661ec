"""The decisions of the search: how long to think, the pie, and when to end the game."""

from random import Random
from statistics import fmean
from time import perf_counter

from touchline.games import Edaraz

from .tree import Tree

_UNCLOCKED_PLAYOUTS = 2000
_BATCH = 4  # playouts between looks at the clock
_STAGES = (1 / 8, 1 / 4, 1 / 2, 1)  # parts of the time, after which a decided search stops
_DECIDED = 0.06  # a reward this near to 0 or 1
_CONVINCING = 100  # playouts, without which nothing is taken as decided
_OPEN_SHARE = 0.15  # of the cells, that may be nobody's in a settled count
_PATIENCE = 20  # moves, between two proposals


class Search:
    """One of these plays any number of games. Making it compiles the search, or loads it."""

    def __init__(self) -> None:
        self._tree = Tree()
        self.choose(Edaraz(size=2), Random(0), 0)

    def choose(self, game: Edaraz, random: Random, seconds: float | None) -> str:
        """A move of any phase. With no `seconds`, a fixed effort, so that a seed repeats a game."""
        effort = _Effort(seconds)
        moves = game.legal_moves()
        if len(moves) == 1:
            return moves[0]
        if game.phase == "answer" and _is_ahead(game):
            return "accept"

        self._tree.move_to(_at_next_action(game))
        # The move after a refusal shares its turn's time with the search behind the proposal.
        refused = game.phase == "play" and game.turn > 0 and not game.can_propose
        lead = self._think(effort, random, briefly=refused)
        move, reward = self._tree.best()
        match game.phase:
            case "offer":
                return moves[max(0, min(round(lead), len(moves) - 1))]  # they count up from komi:0
            case "choose":
                return "side:black" if reward > 0.5 else "side:white"
            case "answer":
                return "accept" if self._is_won() and _is_settled(game) else "decline"
        if self._is_won() and _is_time_to_propose(game):
            return "propose"
        return move

    def _think(self, effort: "_Effort", random: Random, *, briefly: bool) -> float:
        """Grow the tree, and return Black's mean lead in the new playouts."""
        leads: list[float] = []
        for share in _STAGES:
            while not leads or effort.spent(len(leads) * _BATCH) < share:
                leads.append(self._tree.grow(_BATCH, random))
            if briefly or self._is_won() or self._is_lost():
                break
        return fmean(leads)

    def _is_won(self) -> bool:
        """For the player who acts next, as is `_is_lost`."""
        return self._tree.playouts >= _CONVINCING and self._tree.best()[1] > 1 - _DECIDED

    def _is_lost(self) -> bool:
        return self._tree.playouts >= _CONVINCING and self._tree.best()[1] < _DECIDED


class _Effort:
    """What one decision may cost: seconds from now, or else playouts."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._start = perf_counter()

    def spent(self, playouts: int) -> float:
        """The part that is gone, after this many playouts."""
        if self._seconds is None:
            return playouts / _UNCLOCKED_PLAYOUTS
        return (perf_counter() - self._start) / self._seconds if self._seconds > 0 else 1


def _at_next_action(game: Edaraz) -> Edaraz:
    """The game after an offer of no komi, a choice of sides or a refused proposal."""
    while decision := game.default_decision():
        game = game.copy()
        game.play(decision)
    return game


def _is_ahead(game: Edaraz) -> bool:
    black, white = game.score()
    return (black > white) == (game.to_move == "black")


def _is_settled(game: Edaraz) -> bool:
    """Whether nearly every cell holds a stone or is territory."""
    owned = sum(len(game.stones(colour)) + len(cells) for colour, cells in game.territory().items())
    return owned >= (1 - _OPEN_SHARE) * len(game.cells)


def _is_time_to_propose(game: Edaraz) -> bool:
    refused_lately = f"{game.to_move} propose" in game.history[-_PATIENCE:]
    return game.can_propose and not refused_lately and _is_ahead(game) and _is_settled(game)

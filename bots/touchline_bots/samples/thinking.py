"""What the searches of both games are given, and what they give back."""

from math import inf
from time import perf_counter
from typing import NamedTuple


class Effort:
    """What one decision may cost: so many playouts or seconds from now, whichever run out first.

    A playout is one position judged. With no `seconds`, a seed repeats a game on any machine.
    """

    def __init__(self, playouts: float = inf, seconds: float = inf) -> None:
        self.done = 0
        """The playouts so far, which the search counts up."""
        self._playouts, self._seconds = playouts, seconds
        self._start = perf_counter()

    @property
    def spent(self) -> float:
        """The part that is gone, which may be over 1."""
        time = (perf_counter() - self._start) / self._seconds if self._seconds > 0 else 1
        return max(self.done / self._playouts, time)


class Style(NamedTuple):
    """The constants of the searches, which the bot offers as options."""

    # Edaraz
    exploration: float = 0.5
    """How far the network's liking for a move counts against the results of its visits."""
    caution: float = 0.05
    """How much worse than its position a move is taken to be, until it has had a visit."""
    greed: float = 0.3
    """The share of a move's worth that goes by its lead, and not by its chance to win."""
    luck: float = 0.4
    """The deviation of the noise on the logits of the root's moves."""
    alarm: float = 0.7
    """The share that is counted of a capture which the network has overlooked."""

    # Belt
    plans: int = 8
    """How many turns are climbed to, each from a start of its own."""
    answers: float = 0.5
    """The share of the effort that goes into the opponent's answers."""
    trust: float = 0.6
    """The share of a turn's worth that goes by the position after its answer."""


RANGES: dict[str, tuple[float, float]] = {
    "exploration": (0, 2),
    "caution": (0, 0.5),
    "greed": (0, 1),
    "luck": (0, 2),
    "alarm": (0, 1),
    "plans": (1, 32),
    "answers": (0, 0.9),
    "trust": (0, 1),
}


class Choice(NamedTuple):
    """A move, and what the search makes of the game after it, for the player who moves."""

    move: str
    win: float | None = None
    lead: float | None = None
    pv: list[str] | None = None

"""Turning what the referee says of the clock into time to think about one move."""

from time import monotonic

from touchline.games import Game

_UNTIMED_SECONDS = 1.0
# A reply has to be written and read, on a machine that may be busy.
_SAFE_SHARE = 0.75
_OVERHEAD = 0.005
_MOVES_AHEAD = 50


class Budget:
    """The time for the move in hand, from the last that the referee said of the clock."""

    def __init__(self) -> None:
        self.timed = False
        self._share = _UNTIMED_SECONDS
        self._ceiling = float("inf")
        self._stones = 0
        self._overtime_share = 0.0
        self._deadline = 0.0

    @property
    def seconds(self) -> float:
        return max(0.0, self._deadline - monotonic())

    def hear_settings(self, main: float, overtime: float, stones: int) -> None:
        # In GTP, overtime with no stones means no time limit.
        self.timed = not (overtime and not stones)
        self._share, self._ceiling, self._stones = _UNTIMED_SECONDS, float("inf"), 0
        self._overtime_share = overtime / stones if stones else 0.0
        if self.timed:
            self.hear_time_left(main or overtime, 0 if main else stones)

    def hear_time_left(self, seconds: float, stones: int) -> None:
        self.timed, self._stones = True, stones
        self._share, self._ceiling = self._spread(seconds)

    def hear_clock(self, left: float, increment: float, move: float) -> None:
        """Like `hear_time_left`, but exact. A negative figure is no limit."""
        limit = move if move >= 0 else float("inf")
        if left >= 0:
            share, ceiling = self._spread(left)
            self._share, self._ceiling = share + max(0.0, increment), min(ceiling, limit)
        else:
            self._share = move if self.timed and move >= 0 else _UNTIMED_SECONDS
            self._ceiling = limit

    def start(self, game: Game) -> None:
        share = min(self._share, self._ceiling) / game.moves_left_in_turn
        self._deadline = monotonic() + share * _SAFE_SHARE - _OVERHEAD

    def _spread(self, left: float) -> tuple[float, float]:
        """One move's fair share of what is left, and the most that it could take."""
        if self._stones:
            return left / self._stones, left
        # Main time may run out if overtime follows.
        return left / _MOVES_AHEAD + self._overtime_share, left + self._overtime_share

"""Giving a bot back the time in which the machine kept it from running."""

from touchline.processes.process import Process
from touchline.processes.scheduling import Snapshot, orphans_cpu

from .clock import Clock
from .timekeeper import BEAT

_LEAST_BOUND = 2.0
_BOUND_FACTOR = 3


class Starvation:
    """One local bot's waits for a core, over one game.

    Its clock runs through them, as its own sense of time does. Only when it would lose on time does
    it get them back: this turn's against any limit, and earlier turns' against its main clock.
    """

    def __init__(self, process: Process, clock: Clock) -> None:
        self.starved = 0.0
        self.refunded = 0.0
        self._process = process
        self._clock = clock
        self._baseline: Snapshot | None = None
        self._was_slow = True
        self._allowed = 0.0

    def begin(self, allowed: float) -> float:
        """Start on a turn of so many seconds. Returns after how many to call `extend`."""
        self._allowed = allowed
        if self._was_slow:
            self._baseline = self._snapshot()
            return allowed
        self._baseline = None  # A quick move is over before it is worth a look.
        return BEAT if allowed > BEAT else allowed

    def extend(self, elapsed: float) -> float:
        """How long the turn may last, as far as can be told before its reply."""
        if self._baseline is None:
            self._baseline = self._snapshot()
        if elapsed < self._allowed:
            return self._allowed
        snapshot = self._snapshot()
        if (credit := self._credit(snapshot)) is None:
            return self._allowed
        if elapsed >= self._allowed + credit and snapshot.is_runnable():
            # It may be in a wait that does not show yet. `settle` has the last word.
            return min(elapsed + BEAT, self._allowed + self._bound())
        return self._allowed + credit

    def settle(self, elapsed: float) -> bool:
        """End a turn that took this long, and say whether that is in time."""
        self._was_slow = elapsed > BEAT / 2
        overrun = elapsed - self._allowed
        if self._baseline is None or not (self._was_slow or overrun > 0):
            return overrun <= 0
        snapshot = self._snapshot()
        is_excused = overrun > 0 and overrun <= (self._credit(snapshot) or 0.0)
        self.starved += min(elapsed, snapshot.since(self._baseline).waited)
        if is_excused:
            self.refunded += overrun
        return overrun <= 0 or is_excused

    def _credit(self, snapshot: Snapshot) -> float | None:
        """What it is owed; None if it has computed for longer than it was allowed in any case."""
        assert self._baseline
        ran, waited = snapshot.since(self._baseline)
        unseen = orphans_cpu(self._process.pid, snapshot.pids)
        within_move_limit = self._clock.turn_left - self._clock.allowance
        saved = min(within_move_limit, max(0.0, self.starved - self.refunded))
        if ran + unseen > self._allowed + saved:
            return None
        return min(self._bound(), max(0.0, waited - unseen) + saved)

    def _bound(self) -> float:
        return max(_LEAST_BOUND, _BOUND_FACTOR * self._allowed)

    def _snapshot(self) -> Snapshot:
        return Snapshot(self._process.family())

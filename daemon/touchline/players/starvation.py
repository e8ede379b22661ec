"""Giving a bot back the time in which the machine kept it from running."""

from touchline.processes.process import Process
from touchline.processes.scheduling import Snapshot, Times, orphans_cpu

from .clock import Clock
from .timekeeper import BEAT

_LEAST_BOUND = 2.0
_BOUND_FACTOR = 3
_UNNOTICED = BEAT / 2  # A turn this short is not worth a look.
_SLOW = 5 * BEAT


class Starvation:
    """One local bot's waits for a core, over one game.

    Its clock runs through them, as its own sense of time does. Only when it would lose on time does
    it get them back: this turn's against any limit, and earlier turns' against its main clock.

    A look at the kernel's figures costs as much as an instant move. So unless the last turn was
    slow, the first look of the next is put off until a beat has passed.
    """

    def __init__(self, process: Process, clock: Clock | None = None) -> None:
        """Without a clock, as for start-up and set-up, each exchange stands alone."""
        self.starved = 0.0
        self.refunded = 0.0
        self._process = process
        self._clock = clock
        self._baseline = Snapshot(())
        self._has_looked = False
        self._before_looking = Times()
        self._was_slow = True
        self._allowed = 0.0

    def begin(self, allowed: float) -> float:
        """Start on a turn of so many seconds. Returns after how many to call `extend`."""
        self._allowed, self._has_looked = allowed, False
        if self._was_slow:
            self._look(0.0)
            return allowed
        return BEAT if allowed > BEAT else allowed

    def extend(self, elapsed: float) -> float:
        """How long the turn may last, as far as can be told before its reply."""
        if elapsed < self._allowed:
            if not self._has_looked:
                self._look(elapsed)
            return self._allowed
        snapshot, used = self._look(elapsed)
        if (credit := self._credit(snapshot, used)) is None:
            return self._allowed
        if elapsed >= self._allowed + credit and snapshot.is_runnable():
            # It may be in a wait that does not show yet. `settle` has the last word.
            return min(elapsed + BEAT, self._allowed + self._bound())
        return self._allowed + credit

    def settle(self, elapsed: float) -> bool:
        """End a turn that took this long, and say whether that is in time."""
        self._was_slow = elapsed > _SLOW
        if elapsed < _UNNOTICED and elapsed <= self._allowed:
            return True
        snapshot, used = self._look(elapsed)
        overrun = elapsed - self._allowed
        is_excused = overrun > 0 and overrun <= (self._credit(snapshot, used) or 0.0)
        self.starved += min(elapsed, used.waited)
        if is_excused:
            self.refunded += overrun
        return overrun <= 0 or is_excused

    def _look(self, elapsed: float) -> tuple[Snapshot, Times]:
        """The kernel's figures, and how long the bot has run and waited in this turn."""
        snapshot = Snapshot(self._process.family())
        ran, waited = snapshot.since(self._baseline)
        if self._has_looked:
            earlier = self._before_looking
            return snapshot, Times(earlier.ran + ran, earlier.waited + waited)
        # The baseline is from an earlier turn, and this one can account for only so much.
        waited = min(waited, elapsed)
        self._before_looking = Times(min(ran, elapsed - waited), waited)
        self._baseline, self._has_looked = snapshot, True
        return snapshot, self._before_looking

    def _credit(self, snapshot: Snapshot, used: Times) -> float | None:
        """What it is owed; None if it has computed for longer than it was allowed in any case."""
        unseen = orphans_cpu(self._process.pid, snapshot.pids)
        within_move_limit = self._clock.turn_left - self._clock.allowance if self._clock else 0.0
        saved = min(within_move_limit, max(0.0, self.starved - self.refunded))
        if used.ran + unseen > self._allowed + saved:
            return None
        return min(self._bound(), max(0.0, used.waited - unseen) + saved)

    def _bound(self) -> float:
        return max(_LEAST_BOUND, _BOUND_FACTOR * self._allowed)

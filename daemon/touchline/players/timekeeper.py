"""The time that players are charged. It stands still while the referee is frozen, and only then.

While anyone is being waited for, a task beats every few milliseconds. A late beat is a stall: the
referee was busy, or else it was frozen (stopped, or on a machine that was). The stopwatch process
says which. A freeze is left out of the time. A busy spell is not, since bots think on through it;
instead, a reply counts from when it arrived, and not from when the referee got round to reading it.
Without a stopwatch, which needs Linux, every stall counts as a freeze.

The same task wakes whoever is past a deadline, which is far cheaper than a cancel scope a move.
"""

import atexit
import sys
from collections import deque
from functools import cache
from math import inf
from time import monotonic
from typing import Protocol

import trio

from touchline.processes.cores import HomeCore
from touchline.processes.stopwatch import Stopwatch

BEAT = 0.010
_JITTER = 0.005  # A beat this late is only the timer's grain.
_BEATS_IN_DOUBT = 3  # What arrives in a stall may be read two passes of the event loop later.

_current: trio.lowlevel.RunVar["Timekeeper"] = trio.lowlevel.RunVar("timekeeper")


class Sleeper(Protocol):
    def wake(self) -> None: ...


class Timekeeper:
    """Tells the time of every game on one event loop, and wakes those whose time is up."""

    def __init__(self) -> None:
        self.frozen = 0.0
        """Seconds that have been left out of the time so far."""
        self.busy = 0.0
        """Seconds of stalls that have not been left out."""
        self.stopwatch = _shared_stopwatch()
        self.slice = 0.001
        """For how many seconds instant moves may keep every other task waiting."""
        self.home: HomeCore | None = None
        """Where to stay while blocking, in a worker that has a core to itself."""
        self._real_time = trio.lowlevel.current_clock().current_time
        self._offset = max(self._real_time() - monotonic() for _ in range(3))  # The least delayed.
        self._deadlines: dict[Sleeper, float] = {}
        self._beats: deque[float] = deque([-inf], maxlen=_BEATS_IN_DOUBT)
        self._stalls_at = inf
        self._slice_ends = -inf
        self._missed = 0.0
        # The latest stall: whether it goes on, its ends by `now`, and `frozen` at its start.
        self._is_stalled = False
        self._stall_began = self._stall_ended = -inf
        self._frozen_before = 0.0

    def now(self) -> float:
        real = self._real_time()
        if real > self._stalls_at:
            self._note_stall(real)
        return real - self.frozen

    def at_stamp(self, stamp: float) -> float:
        """What `now` was at a recent time of the stopwatch's."""
        real = stamp + self._offset
        return min(real - self._frozen_before, max(self._stall_began, real - self.frozen))

    def earliest_arrival(self, awaited_since: float, now: float) -> float:
        """When something that has just been read, and has no stamp, can first have been there."""
        if self._stall_ended <= awaited_since or self._stall_ended < self._beats[0]:
            return now
        return max(awaited_since, self._beats[0])

    def watch(self, sleeper: Sleeper, deadline: float) -> None:
        """Wake the sleeper at each beat once `now` is past the deadline, until `unwatch`."""
        self._deadlines[sleeper] = deadline
        if self._stalls_at == inf:
            self._expect_beat(self._real_time())
            trio.lowlevel.spawn_system_task(self._beat)

    def unwatch(self, sleeper: Sleeper) -> None:
        self._deadlines.pop(sleeper, None)

    def may_block(self, now: float) -> bool:
        """Whether the one who is being watched may wait for an instant without the event loop.

        That halves the cost of an instant move. Other tasks still get a turn after every slice.
        """
        if now < self._slice_ends and len(self._deadlines) == 1:
            if self.home:
                self.home.stay()
            return True
        self._slice_ends = now + self.slice
        return False

    async def _beat(self) -> None:
        while True:
            now = self.now()
            self._beats.append(now)
            self._is_stalled = False
            if not self._deadlines:
                self._stalls_at = inf
                return
            pause = BEAT
            for sleeper, deadline in self._deadlines.items():
                if deadline <= now:
                    sleeper.wake()
                elif deadline - now < pause:
                    pause = deadline - now
            due = now + self.frozen + pause
            self._expect_beat(due)
            await trio.sleep_until(due)

    def _expect_beat(self, due: float) -> None:
        self._stalls_at = due + _JITTER
        if self.stopwatch:
            self.stopwatch.rouse()
            self._missed = self.stopwatch.missed()

    def _note_stall(self, real: float) -> None:
        if not self._is_stalled:
            self._is_stalled = True
            self._stall_began, self._frozen_before = self._stalls_at - self.frozen, self.frozen
        stalled = frozen = real - self._stalls_at
        if self.stopwatch:
            before, self._missed = self._missed, self.stopwatch.missed()
            frozen = min(stalled, max(0.0, self._missed - before))
        self.frozen += frozen
        self.busy += stalled - frozen
        self._stalls_at, self._stall_ended = real, real - self.frozen


def timekeeper() -> Timekeeper:
    """The timekeeper of this trio run."""
    try:
        return _current.get()
    except LookupError:
        _current.set(Timekeeper())
        return _current.get()


@cache
def _shared_stopwatch() -> Stopwatch | None:
    if sys.platform != "linux":
        return None
    try:
        stopwatch = Stopwatch()
    except OSError:
        return None
    atexit.register(stopwatch.close)
    return stopwatch

"""The time that bots are charged: it stands still whenever the referee does.

While any bot is being waited for, a task beats every few milliseconds. A late beat means that the
referee was stopped, swapped out or busy, and that much is left out of the time. The same task wakes
whoever is past a deadline, which is far cheaper than a cancel scope for each move.
"""

from math import inf
from typing import Protocol

import trio

_BEAT = 0.010
_JITTER = 0.005  # A beat this late is only the timer's grain.

_current: trio.lowlevel.RunVar["Timekeeper"] = trio.lowlevel.RunVar("timekeeper")


class Sleeper(Protocol):
    def wake(self) -> None: ...


class Timekeeper:
    def __init__(self) -> None:
        self._real_time = trio.lowlevel.current_clock().current_time
        self._deadlines: dict[Sleeper, float] = {}
        self._stalled = 0.0
        self._stalls_at = inf

    def now(self) -> float:
        real = self._real_time()
        return (real if real < self._stalls_at else self._stalls_at) - self._stalled

    def watch(self, channel: Sleeper, deadline: float) -> None:
        """Wake the channel's reader once `now` is past the deadline."""
        self._deadlines[channel] = deadline
        if self._stalls_at == inf:
            self._stalls_at = self._real_time() + _JITTER
            trio.lowlevel.spawn_system_task(self._beat)

    def unwatch(self, channel: Sleeper) -> None:
        self._deadlines.pop(channel, None)

    async def _beat(self) -> None:
        while True:
            real = self._real_time()
            self._stalled += max(0.0, real - self._stalls_at)
            if not self._deadlines:
                self._stalls_at = inf
                return
            now, pause = real - self._stalled, _BEAT
            for channel, deadline in list(self._deadlines.items()):
                if deadline <= now:
                    channel.wake()
                elif deadline - now < pause:
                    pause = deadline - now
            self._stalls_at = real + pause + _JITTER
            await trio.sleep_until(real + pause)


def timekeeper() -> Timekeeper:
    """The timekeeper of this trio run."""
    try:
        return _current.get()
    except LookupError:
        _current.set(Timekeeper())
        return _current.get()

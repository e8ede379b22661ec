"""Keeping the page's work small, since it shares a process with the bots' clocks."""

import math
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar, TypeVarTuple

import trio

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_BURST_SECONDS = 2.0  # how much idleness a lane can save up


class Lane:
    """Runs jobs one at a time in a thread, on at most `share` of a core.

    A thread alone would not do: while it computes, the loop has to queue for the interpreter
    after every system call.
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._limiter = trio.CapacityLimiter(1)
        self._rested_at = -math.inf
        self._unpaced = threading.Event()

    @property
    def is_resting(self) -> bool:
        """Whether a job would have to wait, because those before it used up the share."""
        return time.monotonic() < self._rested_at and not self._unpaced.is_set()

    def stop_pacing(self) -> None:
        """Once no clock is running, there is nothing to leave the core to."""
        self._unpaced.set()

    async def run(self, job: Callable[[*Ts], T], *args: *Ts) -> T:
        def paced() -> T:
            self._unpaced.wait(max(0, self._rested_at - time.monotonic()))
            start, spent = (
                max(self._rested_at, time.monotonic() - _BURST_SECONDS),
                time.thread_time(),
            )
            try:
                return job(*args)
            finally:
                self._rested_at = start + (time.thread_time() - spent) / self._share

        # An abandoned job keeps the limiter until it ends, so jobs never overlap.
        return await trio.to_thread.run_sync(paced, limiter=self._limiter, abandon_on_cancel=True)


class Shared(Generic[T]):
    """A value that is made once for all who ask, and at most once in `rest` seconds.

    If it is made in `lane`, it also rests while that does, so that nobody waits for a newer one.
    """

    def __init__(self, rest: float, lane: Lane | None = None) -> None:
        self._rest = rest
        self._lane = lane
        self._lock = trio.Lock()
        self._made: tuple[object, T] | None = None
        self._rested_at = -math.inf

    async def get(
        self, version: object, make: Callable[[], Awaitable[T]], *, latest: bool = False
    ) -> T:
        """The value for this version, or the one before it if a new one cannot be made yet.

        With `latest`, only the value for this version will do.
        """
        if self._made and not latest and (self._lock.locked() or self._is_resting()):
            return self._made[1]
        async with self._lock:
            if self._made is None or (
                self._made[0] != version and (latest or not self._is_resting())
            ):
                self._made = version, await make()
                self._rested_at = trio.current_time() + self._rest
            return self._made[1]

    def _is_resting(self) -> bool:
        return trio.current_time() < self._rested_at or bool(self._lane and self._lane.is_resting)

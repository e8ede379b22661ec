"""What the kernel's scheduler did with a family of processes: how long they ran, and waited.

All of it comes from Linux's /proc. Elsewhere nobody is seen to wait.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from .usage import MEASURABLE, read_proc, threads

_TICK = 1 / os.sysconf("SC_CLK_TCK")
# In /proc/PID/stat, counting from the field after the program's name.
_STATE, _CPU_TICKS = 0, slice(11, 15)


class Times(NamedTuple):
    """In seconds."""

    ran: float = 0.0
    waited: float = 0.0


class Snapshot:
    """The times of every thread of some processes, at one instant."""

    def __init__(self, pids: Collection[int]) -> None:
        self.pids = pids
        self._threads: dict[tuple[int, int], Times] = {}
        self._ticks = 0  # Coarse, but it includes the threads and children that have ended.
        for pid in pids:
            with suppress(OSError, ValueError):
                self._ticks += sum(map(int, _stat(f"/proc/{pid}")[_CPU_TICKS]))
            for thread in threads(pid):
                with suppress(OSError, ValueError):
                    ran, waited, _ = read_proc(f"/proc/{pid}/task/{thread}/schedstat").split()
                    self._threads[pid, thread] = Times(int(ran) / 1e9, int(waited) / 1e9)

    def since(self, earlier: "Snapshot") -> Times:
        """The family's CPU time, and how long other programs kept one of its threads waiting.

        A thread may also wait for its own family, but only while that runs. So the others' CPU time
        is taken off each wait, and no family can make itself seem starved.
        """
        each = [
            Times(now.ran - then.ran, now.waited - then.waited)
            for key, now in self._threads.items()
            for then in [earlier._threads.get(key, Times())]
        ]
        rounding = 2  # One tick each for user and system time.
        ran = max(sum(one.ran for one in each), (self._ticks - earlier._ticks - rounding) * _TICK)
        return Times(ran, max([0.0, *(one.waited - (ran - one.ran) for one in each)]))

    def is_runnable(self) -> bool:
        """Whether a thread runs or waits for a core now. A wait is counted only once it is over."""
        for pid, thread in self._threads:
            with suppress(OSError):
                if _stat(f"/proc/{pid}/task/{thread}")[_STATE] == b"R":
                    return True
        return False


def orphans_cpu(session: int, family: Collection[int]) -> float:
    """All the CPU time of the processes of a session that have been cut off from its family."""
    ticks = 0
    for pid in map(int, filter(str.isdigit, os.listdir("/proc") if MEASURABLE else ())):  # noqa: PTH208
        with suppress(OSError, ValueError):
            if pid not in family and os.getsid(pid) == session:
                ticks += sum(map(int, _stat(f"/proc/{pid}")[_CPU_TICKS]))
    return ticks * _TICK


def _stat(folder: str) -> list[bytes]:
    return read_proc(f"{folder}/stat").rpartition(b")")[2].split()

"""Sharing out this machine's cores, so that no two holders have the same one."""

import os
import socket
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import trio

CAN_PIN = hasattr(os, "sched_setaffinity")

_RETRY_EVERY = 0.05


@cache
def usable_cores() -> tuple[int, ...]:
    """Those that this process may run on, with the threads of one physical core side by side."""
    if not CAN_PIN:
        return tuple(range(os.cpu_count() or 1))
    return tuple(sorted(os.sched_getaffinity(0), key=lambda core: (_siblings(core), core)))


def _siblings(core: int) -> str:
    try:
        return Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings").read_text()
    except OSError:
        return ""


@asynccontextmanager
async def claim_cores(group: str, shares: int) -> AsyncIterator[tuple[int, ...]]:
    """Hold one of so many equal shares of the cores, and wait if none is free.

    Claims in the same `group` exclude each other, also across processes: each is a name in
    Linux's abstract socket space, which needs no file and ends with its holder.
    """
    cores = usable_cores()
    size = max(1, len(cores) // shares)
    while True:
        for start in range(0, len(cores) - size + 1, size):
            with ExitStack() as claims:
                share = cores[start : start + size]
                if all(_claim(f"\0touchline-{group}-{core}", claims) for core in share):
                    yield share
                    return
        await trio.sleep(_RETRY_EVERY)


class HomeCore(trio.abc.Instrument):
    """A core on which this thread can stay for as long as one task runs without yielding.

    An instant bot takes over the core of whoever writes to it, for some microseconds. When every
    core is in use, Linux moves the waiting writer to another, where it has to queue. Staying
    saves that. The stay is short because threads and children would inherit it.
    """

    def __init__(self, core: int) -> None:
        self._core = core
        self._usual: set[int] = set()  # Empty between stays.

    def stay(self) -> None:
        if not self._usual:
            self._usual = os.sched_getaffinity(0)
            trio.lowlevel.add_instrument(self)
            keep_on(0, self._usual & {self._core})

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        trio.lowlevel.remove_instrument(self)
        keep_on(0, self._usual)
        self._usual = set()


def keep_on(thread: int, cores: Collection[int]) -> None:
    """Thread 0 is the caller."""
    with suppress(OSError):  # The thread has just ended, or none of the cores is ours.
        os.sched_setaffinity(thread, cores)


def _claim(name: str, claims: ExitStack) -> bool:
    holder = claims.enter_context(socket.socket(socket.AF_UNIX))
    with suppress(OSError):
        holder.bind(name)
        return True
    return False

"""What bots take from the machine: CPU time, memory and file descriptors."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from touchline.errors import UserError

MEASURABLE = Path("/proc/self/status").exists()
DESCRIPTORS_A_BOT = 5  # Three pipes, a pidfd, and one to spare while it is replaced.

_ROOM = 4
_TICK = 1 / os.sysconf("SC_CLK_TCK")


class Usage(Struct, frozen=True):
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0

    def __add__(self, later: "Usage") -> "Usage":
        return Usage(self.cpu_seconds + later.cpu_seconds, max(self.peak_mb, later.peak_mb))


def measure(pid: int) -> Usage:
    """Add up a process and its descendants; zero where there is no /proc, or no process.

    wait4's figures would be simpler, but its peak starts at the size of the parent.
    """
    ticks = kilobytes = 0
    family = [pid]
    for member in family:
        with suppress(OSError):
            fields = _read(f"/proc/{member}/stat").rpartition(b")")[2].split()
            ticks += sum(map(int, fields[11:15]))  # User and system: its own, and its dead's.
            if peak := _read(f"/proc/{member}/status").partition(b"VmHWM:")[2]:
                kilobytes += int(peak.split(maxsplit=1)[0])
            for thread in os.listdir(f"/proc/{member}/task"):  # noqa: PTH208 - on the clock loop
                family += map(int, _read(f"/proc/{member}/task/{thread}/children").split())
    return Usage(ticks * _TICK, kilobytes / 1024)


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1 << 14)
    finally:
        os.close(descriptor)


def descriptor_ceiling() -> int:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return sys.maxsize if hard == resource.RLIM_INFINITY else hard


def reserve_descriptors(needed: int, purpose: str) -> None:
    """Raise the limit on open files, or refuse now what would fail later."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # Bots that are slow to quit hold descriptors too, so take room to spare where there is some.
    wanted = max(needed, min(_ROOM * needed, descriptor_ceiling()))
    if soft == resource.RLIM_INFINITY or wanted <= soft:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    except (ValueError, OSError):
        if needed <= soft:
            return
        raise UserError(
            f"{purpose} needs {needed} file descriptors, but the limit on open files is {hard}; "
            "raise it (ulimit -n) or ask for less"
        ) from None

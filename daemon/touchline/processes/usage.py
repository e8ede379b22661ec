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


def family(pid: int) -> list[int]:
    """A process and its descendants, parents first. Without /proc, the process alone."""
    members = [pid]
    for member in members:
        for thread in threads(member):
            with suppress(OSError):
                members += map(int, read_proc(f"/proc/{member}/task/{thread}/children").split())
    return members


def threads(pid: int) -> list[int]:
    try:
        return list(map(int, os.listdir(f"/proc/{pid}/task")))  # noqa: PTH208 - on the clock loop
    except OSError:
        return []


class Meter:
    """What a family of processes has used so far, as of the last `read`.

    It reads /proc, and stays at zero where there is none. wait4's figures would be simpler, but
    they come only at the end, and their peak starts at the size of the parent.
    """

    def __init__(self, root: int, *, count_root: bool = True) -> None:
        """Without `count_root`, only the descendants count, living and dead."""
        self.usage = Usage()
        self.user_seconds = 0.0
        """The part of its CPU time that was spent outside the kernel."""
        self._root = root
        self._count_root = count_root
        self._user = self._system = 0

    def read(self) -> Usage:
        user, system, kilobytes = self._add_up()
        if user + system < self._user + self._system:
            # A member has left, and its time with it, unless its parent was just then taking it in.
            user, system, _ = self._add_up()
        spent = max(0, user + system - self._user - self._system)
        self.user_seconds += max(0, user - self._user) * _TICK
        self.usage += Usage(spent * _TICK, kilobytes / 1024)
        self._user, self._system = user, system
        return self.usage

    def _add_up(self) -> tuple[int, int, int]:
        user = system = kilobytes = 0
        for member in family(self._root):
            with suppress(OSError, ValueError):
                fields = read_proc(f"/proc/{member}/stat").rpartition(b")")[2].split()
                own_user, own_system, reaped_user, reaped_system = map(int, fields[11:15])
                user, system = user + reaped_user, system + reaped_system
                if self._count_root or member != self._root:
                    user, system = user + own_user, system + own_system
                    kilobytes += _peak_kilobytes(member)
        return user, system, kilobytes


def _peak_kilobytes(pid: int) -> int:
    if peak := read_proc(f"/proc/{pid}/status").partition(b"VmHWM:")[2]:
        return int(peak.split(maxsplit=1)[0])
    # A process whose first thread has exited shows its memory only under the others.
    for thread in threads(pid):
        if peak := read_proc(f"/proc/{pid}/task/{thread}/status").partition(b"VmHWM:")[2]:
            return int(peak.split(maxsplit=1)[0])
    return 0


def measure(pid: int) -> Usage:
    """Add up a process and its descendants."""
    return Meter(pid).read()


def read_proc(path: str) -> bytes:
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

"""A small process that kills the bots' process groups if the referee dies, even by SIGKILL.

It reads `+WARD` and `-WARD` lines from a pipe that only the referee holds, and acts when the pipe
closes, or on an empty line. A ward is a group, or the stdin of a bot that is being started.
(PR_SET_PDEATHSIG would miss grandchildren, and fires when a spawning thread retires.)
"""

import atexit
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_pipe: int | None = None


@contextmanager
def expecting(stdin: int) -> Iterator[None]:
    """Guard whoever gets this pipe as stdin: a bot runs a moment before its group is known."""
    name = b"pipe:[%d]" % os.fstat(stdin).st_ino
    _tell(b"+%s\n" % name)
    try:
        yield
    finally:
        _tell(b"-%s\n" % name)


def guard(group: int) -> None:
    _tell(b"+%d\n" % group)


def kill(group: int) -> None:
    """Kill a group now, and stop guarding it."""
    _kill(group)
    _tell(b"-%d\n" % group)


def _start() -> int:
    """Start the warden, unless it has been."""
    global _pipe
    if _pipe is None:
        source, sink = os.pipe()
        actions = [
            (os.POSIX_SPAWN_DUP2, source, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        argv = [sys.executable, "-I", "-S", __file__]
        # Its own process group keeps it out of reach of whatever kills ours.
        pid = os.posix_spawn(sys.executable, argv, os.environ, file_actions=actions, setpgroup=0)
        os.close(source)
        _pipe = sink
        atexit.register(_relieve, pid)
    return _pipe


def _relieve(pid: int) -> None:
    """End the watch and wait, so that after an orderly exit not even the warden is left."""
    _tell(b"\n")
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)


def _tell(line: bytes) -> None:
    with suppress(BrokenPipeError):  # Someone killed it; an orderly exit still cleans up.
        os.write(_start(), line)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _keep_watch() -> None:
    for ignored in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ignored, signal.SIG_IGN)
    wards = set()
    for line in sys.stdin.buffer:
        if line == b"\n":
            break
        if line.startswith(b"+"):
            wards.add(line[1:-1])
        else:
            wards.discard(line[1:-1])
    for ward in wards:
        for group in [int(ward)] if ward.isdigit() else _groups_reading(ward):
            _kill(group)


def _groups_reading(pipe: bytes) -> set[int]:
    groups = set()
    with suppress(FileNotFoundError):  # Only Linux has /proc.
        for pid in filter(bytes.isdigit, os.listdir(b"/proc")):  # noqa: PTH208 - starts faster
            with suppress(OSError):
                if os.readlink(b"/proc/%s/fd/0" % pid) == pipe:  # noqa: PTH115
                    groups.add(os.getpgid(int(pid)))
    return groups


if __name__ == "__main__":
    _keep_watch()

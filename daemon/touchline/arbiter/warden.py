"""A small process that kills the bots' process groups if the referee dies, even by SIGKILL.

It reads `+GROUP` and `-GROUP` lines from a pipe that only the referee holds, and acts when the
pipe closes. (PR_SET_PDEATHSIG would miss grandchildren, and fires when a spawning thread retires.)
"""

import os
import signal
import sys
from contextlib import suppress

_pipe: int | None = None


def guard(group: int) -> None:
    _tell(b"+%d\n" % group)


def kill(group: int) -> None:
    """Kill a group now, and stop guarding it."""
    _kill(group)
    _tell(b"-%d\n" % group)


def start() -> int:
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
        os.posix_spawn(sys.executable, argv, os.environ, file_actions=actions, setpgroup=0)
        os.close(source)
        _pipe = sink
    return _pipe


def _tell(line: bytes) -> None:
    with suppress(BrokenPipeError):  # Someone killed it; an orderly exit still cleans up.
        os.write(start(), line)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _keep_watch() -> None:
    for ignored in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ignored, signal.SIG_IGN)
    groups = set()
    for line in sys.stdin.buffer:
        if line.startswith(b"+"):
            groups.add(int(line[1:]))
        else:
            groups.discard(int(line[1:]))
    for group in groups:
        _kill(group)


if __name__ == "__main__":
    _keep_watch()

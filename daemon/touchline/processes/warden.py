"""A small process that kills our children's process groups if the referee dies, even by SIGKILL.

It reads `+WARD` and `-WARD` lines from a pipe that only the referee holds, and acts when the pipe
closes, or on an empty line. A ward is a group, or the pipes of a program that is being started.
(PR_SET_PDEATHSIG would miss grandchildren, and fires when a spawning thread retires.)
"""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SETTLING_SECONDS = 0.1  # A warden that cannot live is not replaced in a tight loop.
_UNHEARD = signal.SIGHUP, signal.SIGINT, signal.SIGTERM
_FIRST_WARDS = b"TOUCHLINE_WARDS"

on_change: Callable[[bytes, bool], None] = lambda ward, guarded: None  # noqa: E731
"""Told of each ward that is guarded or let go. A worker passes that on to its referee."""


@contextmanager
def expecting(stdin: int, stderr: int) -> Iterator[None]:
    """Guard whoever has one of these pipes: a program runs a moment before its group is known.

    With the referee gone it may exit at once, and leave only a child, which has its stderr.
    """
    ward = b",".join(b"pipe:[%d]" % os.fstat(pipe).st_ino for pipe in (stdin, stderr))
    _warden.add(ward)
    try:
        yield
    finally:
        _warden.remove(ward)


def guard(group: int) -> None:
    _warden.add(b"%d" % group)


def kill(group: int) -> None:
    """Kill a group now, and stop guarding it."""
    _kill(group)
    _warden.remove(b"%d" % group)


def end(ward: bytes) -> None:
    """Do what a warden does once its referee has gone."""
    for group in [int(ward)] if ward.isdigit() else _groups_holding(ward.split(b",")):
        _kill(group)


class _Warden:
    """The referee's end. It starts the warden, and another whenever that is killed."""

    def __init__(self) -> None:
        self._wards: set[bytes] = set()
        self._pipe: int | None = None
        self._lock = threading.Lock()
        self._keeper: threading.Thread | None = None
        self._relieved = False

    def add(self, ward: bytes) -> None:
        with self._lock:
            self._wards.add(ward)
            if self._keeper:
                self._tell(b"+%s\n" % ward)
            else:
                self._keeper = threading.Thread(
                    target=self._keep, args=[self._start()], daemon=True
                )
                self._keeper.start()
                atexit.register(self._relieve)
        on_change(ward, True)

    def remove(self, ward: bytes) -> None:
        with self._lock:
            self._wards.discard(ward)
            self._tell(b"-%s\n" % ward)
        on_change(ward, False)

    def _start(self) -> int:
        source, sink = os.pipe()
        actions = [
            (os.POSIX_SPAWN_DUP2, source, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        argv = [sys.executable, "-I", "-S", __file__]
        # It has its wards and its mask from birth, in case the referee dies while it starts.
        env = {**os.environb, _FIRST_WARDS: b" ".join(self._wards)}
        try:
            # Its own process group keeps it out of reach of whatever kills ours.
            pid = os.posix_spawn(
                argv[0], argv, env, file_actions=actions, setpgroup=0, setsigmask=_UNHEARD
            )
        except OSError:
            os.close(sink)
            raise
        finally:
            os.close(source)
        if self._pipe is not None:
            os.close(self._pipe)
        self._pipe = sink
        return pid

    def _keep(self, pid: int) -> None:
        while True:
            began = time.monotonic()
            with suppress(ChildProcessError):
                while os.WIFSTOPPED(os.waitpid(pid, os.WUNTRACED)[1]):
                    os.kill(pid, signal.SIGCONT)  # Or its pipe would fill, and stop us too.
            if self._relieved:
                return
            time.sleep(max(0, began + _SETTLING_SECONDS - time.monotonic()))
            with self._lock, suppress(OSError):  # If the machine is full, try again.
                if not self._relieved:
                    pid = self._start()

    def _relieve(self) -> None:
        """End the watch and wait, so that after an orderly exit not even the warden is left."""
        with self._lock:
            self._relieved = True
            self._tell(b"\n")
        assert self._keeper
        self._keeper.join()

    def _tell(self, line: bytes) -> None:
        if self._pipe is not None:
            with suppress(BrokenPipeError):  # It was killed, and the next starts with every ward.
                os.write(self._pipe, line)


_warden = _Warden()


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _keep_watch() -> None:
    wards = set(os.environb[_FIRST_WARDS].split())
    for line in sys.stdin.buffer:
        if line == b"\n":
            break
        if line.startswith(b"+"):
            wards.add(line[1:-1])
        else:
            wards.discard(line[1:-1])
    for ward in wards:
        end(ward)


def _groups_holding(pipes: list[bytes]) -> set[int]:
    groups = set()
    with suppress(FileNotFoundError):  # Only Linux has /proc.
        for pid in filter(bytes.isdigit, os.listdir(b"/proc")):  # noqa: PTH208 - starts faster
            for stream in (0, 2):
                with suppress(OSError):
                    if os.readlink(b"/proc/%s/fd/%d" % (pid, stream)) in pipes:  # noqa: PTH115
                        groups.add(os.getpgid(int(pid)))
    return groups


if __name__ == "__main__":
    _keep_watch()

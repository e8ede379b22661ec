"""A small process that notes when replies arrive, however busy the referee is.

The two share an epoll instance and some memory. The referee adds its own descriptors to the epoll;
the stopwatch waits on it, and writes down the time of each arrival without reading a byte.

It also tells a referee that is busy from one that is frozen. It keeps a pulse, and adds up the time
in which it missed a beat itself or saw the referee stopped.

This file is run as a program, and so imports nothing of Touchline's.
"""

import mmap
import os
import select
import sys
from time import monotonic, sleep

_BEAT = 0.010
_JITTER = 0.010
_NAP = 0.001  # After each stamp. To be woken for every reply would slow instant bots down.
_PULSE_SECONDS = 2.0  # How long it keeps its pulse after a word from the referee.
# The shared memory is an array of times: these three, and then a stamp for each descriptor.
_MISSED, _UNMISSED_UNTIL, _STAMPING_SINCE, _STAMPS = range(4)
_DESCRIPTORS = 1 << 20  # Pages that are never touched cost nothing.
_SIZE = 8 * (_STAMPS + _DESCRIPTORS)


class Stopwatch:
    """The referee's end. Times are those of `time.monotonic`. Raises OSError if it cannot start."""

    def __init__(self) -> None:
        self._epoll = select.epoll()
        self._memory = os.memfd_create("stopwatch")
        os.ftruncate(self._memory, _SIZE)
        self._times = _map(self._memory)
        self._roused = 0.0
        self._start()

    def add(self, descriptor: int) -> bool:
        """Stamp what arrives here until it is closed. Returns whether it will."""
        if descriptor >= _DESCRIPTORS:
            return False
        try:
            self._epoll.register(descriptor, select.EPOLLIN | select.EPOLLET)
        except OSError as error:
            return isinstance(error, FileExistsError)
        return True

    def catch_up(self) -> None:
        """Stamp what the process has not yet seen. Call this before a read, which would hide it."""
        _stamp(self._epoll, self._times)
        while monotonic() < self._times[_STAMPING_SINCE] + _JITTER:
            sleep(_NAP / 10)  # It has taken some arrivals, and has yet to write them down.

    def last_arrival(self, descriptor: int) -> float:
        return self._times[_STAMPS + descriptor]

    def missed(self) -> float:
        """A running total of the seconds in which the referee may have been frozen."""
        return max(self._times[_MISSED], monotonic() - self._times[_UNMISSED_UNTIL])

    def rouse(self) -> None:
        """Keep its pulse going, and replace it if it has been killed."""
        if (now := monotonic()) > self._roused + _PULSE_SECONDS / 4:
            self._roused = now
            try:
                os.write(self._lifeline, b".")
            except BlockingIOError:
                pass  # It is stopped, and so misses every beat.
            except BrokenPipeError:
                self._replace()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        import subprocess

        shared = self._epoll.fileno(), self._memory
        source, sink = os.pipe()
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__, *map(str, shared)],
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                pass_fds=shared,
            )
        except OSError:
            os.close(sink)
            raise
        finally:
            os.close(source)
        os.set_blocking(sink, False)
        self._lifeline = sink

    def _replace(self) -> None:
        broken = self._lifeline
        self.close()
        try:
            self._start()
        except OSError:
            return  # The next call tries again.
        os.close(broken)


def _map(memory: int) -> "memoryview[float]":
    return memoryview(mmap.mmap(memory, _SIZE)).cast("d")


def _stamp(epoll: "select.epoll", times: "memoryview[float]") -> None:
    now = monotonic()  # First, since another thread may hold up the return from `poll`.
    for descriptor, _ in epoll.poll(0):
        times[_STAMPS + descriptor] = now


def _keep_time(epoll: "select.epoll", times: "memoryview[float]") -> None:
    """Run until the referee's end of stdin closes."""
    referee = os.open(f"/proc/{os.getppid()}/stat", os.O_RDONLY)
    waiter = select.poll()
    waiter.register(0, select.POLLIN)
    waiter.register(epoll, select.POLLIN)
    last_beat = monotonic() - _BEAT
    quiet_from = last_beat + _PULSE_SECONDS
    while True:
        now = monotonic()
        if now >= last_beat + _BEAT:
            missed = max(times[_MISSED], now - times[_UNMISSED_UNTIL])
            if os.pread(referee, 64, 0).rpartition(b") ")[2][:1] in (b"T", b"t"):
                missed = max(missed, times[_MISSED] + now - last_beat)
            times[_MISSED], times[_UNMISSED_UNTIL] = missed, now + _BEAT + _JITTER - missed
            last_beat = now
        pause = None if now > quiet_from else 1000 * (last_beat + _BEAT - now)
        for descriptor, _ in waiter.poll(pause):
            if descriptor:
                times[_STAMPING_SINCE] = monotonic()
                _stamp(epoll, times)
                times[_STAMPING_SINCE] = 0.0
                sleep(_NAP)
            elif os.read(0, 4096):
                quiet_from = monotonic() + _PULSE_SECONDS
            else:
                return


if __name__ == "__main__":
    _keep_time(select.epoll.fromfd(int(sys.argv[1])), _map(int(sys.argv[2])))

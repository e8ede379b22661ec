"""Reading programs' stderr apart from the event loop.

A program whose pipe is full stands still, on its own clock, until the pipe is read. So one thread
reads them all, however busy the loop is with clients.
"""

import fcntl
import os
import selectors
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import cache

from .excerpt import Excerpt

_KEPT_BYTES = 256 << 10
_USUAL_PIPE, _LARGE_PIPE = 64 << 10, 1 << 20


class Stderr:
    """Our end of one program's stderr, and an excerpt of what has come through it."""

    def __init__(self, pipe: int, on_data: Callable[[bytes], None]) -> None:
        self._on_data = on_data
        self._pipe: int | None = pipe
        self._capacity = _USUAL_PIPE
        self._excerpt = Excerpt(_KEPT_BYTES)
        self._lock = threading.Lock()
        os.set_blocking(pipe, False)
        _pipes().register(pipe, selectors.EVENT_READ, self)

    def excerpt(self, *, take: bool = False) -> Excerpt:
        """What has been written by now; with `take`, the next call starts afresh."""
        with self._lock:
            self._read()
            if not take:
                return deepcopy(self._excerpt)
            taken, self._excerpt = self._excerpt, Excerpt(_KEPT_BYTES)
            return taken

    def drain(self) -> None:
        with self._lock:
            self._read()

    def close(self) -> None:
        with self._lock:
            self._read()
            self._hang_up()

    def _read(self) -> None:
        if self._pipe is None:
            return
        try:
            data = os.read(self._pipe, self._capacity)
        except BlockingIOError:
            return
        if not data:
            self._hang_up()
            return
        if self._capacity == _USUAL_PIPE and len(data) >= _USUAL_PIPE // 2:
            self._enlarge(self._pipe)
        self._excerpt.add(data)
        with suppress(OSError):  # Nowhere to show it is no reason to stop reading.
            self._on_data(data)

    def _enlarge(self, pipe: int) -> None:
        """The thread may wait its turn to run Python. Not for all: a user has a quota of these."""
        self._capacity = _LARGE_PIPE
        if sys.platform == "linux":
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _LARGE_PIPE)

    def _hang_up(self) -> None:
        if self._pipe is not None:
            _pipes().unregister(self._pipe)
            os.close(self._pipe)
            self._pipe = None


@cache
def _pipes() -> selectors.BaseSelector:
    def drain_for_ever() -> None:
        while True:
            for key, _ in pipes.select():
                key.data.drain()

    pipes = selectors.DefaultSelector()
    threading.Thread(target=drain_for_ever, daemon=True).start()
    return pipes

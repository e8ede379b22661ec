"""The referee's log, on stderr. It neither blocks nor fails, whatever becomes of stderr.

structlog is slow to import, so that waits for the first line.
"""

import atexit
import os
import stat
import sys
import threading
from collections import deque
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any, TextIO

from touchline_protocol.messages import printable

_BACKLOG_CHARACTERS = 1 << 20
_FLUSH_SECONDS = 1.0

_as_json = False


def use_json() -> None:
    global _as_json
    _as_json = True


@cache
def logger() -> Any:
    return _logger(SimpleNamespace(info=say, warning=say, error=say, exception=say))


def say(line: str) -> None:
    """Write a line on stderr as it is, in order with the log's."""
    stream = sys.stderr  # Looked up each time, since a progress bar replaces it.
    if _can_block(stream):
        _backlog.add(line)
    else:
        _write(stream, line)


def flush() -> None:
    """Give the lines that are waiting a moment to be written, before other output or an exit."""
    _backlog.wait(_FLUSH_SECONDS)


class _Backlog:
    """Lines on their way to a pipe or a terminal, whose reader may take its time or never read.

    A thread writes them. Past a bound, lines are dropped, and a later one says how many.
    """

    def __init__(self) -> None:
        self._lines: deque[str] = deque()
        self._size = 0
        self._dropped = 0
        self._changed = threading.Condition()
        self._writer: threading.Thread | None = None

    def add(self, line: str) -> None:
        with self._changed:
            if self._dropped or self._size > _BACKLOG_CHARACTERS:
                self._dropped += 1
                return
            self._append(line)
            if not self._writer:
                self._writer = threading.Thread(target=self._write_all, daemon=True)
                self._writer.start()
                atexit.register(flush)

    def wait(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._lines, seconds)

    def _append(self, line: str) -> None:
        self._lines.append(line)
        self._size += len(line)
        self._changed.notify_all()

    def _write_all(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
            _write(sys.stderr, self._lines[0])
            with self._changed:
                self._size -= len(self._lines.popleft())
                if self._dropped and not self._lines:
                    count, self._dropped = self._dropped, 0
                    _logger(SimpleNamespace(warning=self._append)).warning(
                        "lines of the log were dropped while stderr was not read", lines=count
                    )
                self._changed.notify_all()


_backlog = _Backlog()


def _can_block(stream: TextIO) -> bool:
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except (OSError, ValueError, AttributeError):  # It is in memory, or closed.
        return False


def _write(stream: TextIO, line: str) -> None:
    with suppress(OSError, ValueError, AttributeError):
        if stream is not sys.__stderr__:
            stream.write(f"{line}\n")
            stream.flush()
            return
        # Past Python's buffer: at exit, it would wait for the buffer's lock, or fail to flush it.
        data = f"{line}\n".encode(stream.encoding, "backslashreplace")
        while data:
            data = data[os.write(stream.fileno(), data) :]


def _logger(output: object) -> Any:
    import structlog

    as_text = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    as_json = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    processors: list[Any] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _make_printable,
        *(as_json if _as_json else [as_text]),
    ]
    return structlog.wrap_logger(output, processors=processors)


def _make_printable(_logger: object, _level: str, entry: dict[str, Any]) -> dict[str, Any]:
    return {key: printable(v) if isinstance(v, str) else v for key, v in entry.items()}

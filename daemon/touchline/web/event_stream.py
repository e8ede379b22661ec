"""The games' events, as a stream that programs read at their own pace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec

MOST_BEHIND = 1 << 20

_CHUNK = 64 * 1024


class EventStream:
    """One buffer of server-sent events for all readers, so an event costs the same for any crowd.

    A reader is a position in the stream. With no reader, nothing is kept.
    """

    def __init__(self) -> None:
        self.readers = 0
        self._buffer = bytearray()
        self._dropped = 0

    @property
    def end(self) -> int:
        return self._dropped + len(self._buffer)

    def add(self, event: Mapping[str, object]) -> None:
        self._buffer += b"data: %b\n\n" % msgspec.json.encode(event)
        if len(self._buffer) > 2 * MOST_BEHIND:
            self._drop(len(self._buffer) - MOST_BEHIND)

    @contextmanager
    def reading(self) -> Iterator[int]:
        """Count as a reader for the length of a block, from the position that it is given."""
        self.readers += 1
        try:
            yield self.end
        finally:
            self.readers -= 1
            if not self.readers:
                self._drop(len(self._buffer))

    def read(self, position: int) -> bytes | None:
        """Some whole events from this position on. None if it has fallen too far behind."""
        if self.end - position > MOST_BEHIND:
            return None
        start = position - self._dropped
        stop = self._buffer.find(b"\n\n", start + _CHUNK)
        return bytes(self._buffer[start : None if stop < 0 else stop + 2])

    def _drop(self, count: int) -> None:
        del self._buffer[:count]
        self._dropped += count

"""Cutting a msgpack stream into messages, within limits, before anything is allocated for them.

The library's own limits are per container, so a few kilobytes of nested headers would get past
them, and a header that promises gigabytes would be waited for.
"""

from collections.abc import Iterator

from .limits import REQUEST_ITEMS, REQUEST_NESTING
from .messages import Failure, too_large

# By first byte: the size of the length field; bytes that always follow it; and how many items
# each unit of the length stands for (0 if it counts bytes).
_HEADERS = {
    **dict.fromkeys([*range(0x80), *range(0xE0, 0x100), 0xC0, 0xC2, 0xC3], (0, 0, 0)),
    **{0xA0 + size: (0, size, 0) for size in range(32)},
    **{first + power: (1 << power, 0, 0) for first in (0xC4, 0xD9) for power in range(3)},
    **{0xC7 + power: (1 << power, 1, 0) for power in range(3)},
    0xCA: (0, 4, 0),
    0xCB: (0, 8, 0),
    **{first + power: (0, 1 << power, 0) for first in (0xCC, 0xD0) for power in range(4)},
    **{0xD4 + power: (0, 1 + (1 << power), 0) for power in range(5)},
    **dict.fromkeys(range(0x80, 0x90), (0, 0, 2)),
    **dict.fromkeys(range(0x90, 0xA0), (0, 0, 1)),
    0xDC: (2, 0, 1),
    0xDD: (4, 0, 1),
    0xDE: (2, 0, 2),
    0xDF: (4, 0, 2),
}


class Framer:
    """Finds where each message of a stream ends, from its headers alone."""

    def __init__(self, max_bytes: int, max_items: int = REQUEST_ITEMS) -> None:
        self._usual_limits = max_bytes, max_items
        self.pending = bytearray()
        self._restart()

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The messages that these bytes complete; empty for one that was skipped.

        After a Failure, the stream is lost.
        """
        self.pending += data
        while self._scan():
            message = b"" if self._skipping else bytes(self.pending[: self._at])
            del self.pending[: self._at]
            self._restart()
            yield message
        if self._skipping:
            passed = min(self._at, len(self.pending))
            del self.pending[:passed]
            self._at -= passed

    def _restart(self) -> None:
        self._max_bytes, self._max_items = self._usual_limits
        self._skipping = False
        self._at = 0
        self._items = 0
        self._owed = [1]  # Items still to come in each open container, outermost first.

    def _scan(self) -> bool:
        """Go on from the last header that was read, and say whether a message is complete."""
        data, owed = self.pending, self._owed
        while owed and self._at < len(data):
            first = data[self._at]
            if first not in _HEADERS:
                raise Failure("syntax error", "this is not msgpack")
            field, fixed, items_each = _HEADERS[first]
            body = self._at + 1 + field
            if body > len(data):
                return False
            length = int.from_bytes(data[self._at + 1 : body])
            owed[-1] -= 1
            if items_each:
                self._at = body
                self._open((length if field else first & 0x0F) * items_each)
            else:
                self._at = body + fixed + length
            if self._at > self._max_bytes or self._items > self._max_items:
                self._check_size()
            while owed and not owed[-1]:
                owed.pop()
        return not owed and self._at <= len(data)

    def _open(self, items: int) -> None:
        self._items += items
        if len(self._owed) <= REQUEST_NESTING:
            self._owed.append(items)
        else:
            self._refuse(Failure("too large", f"nesting is limited to {REQUEST_NESTING} levels"))
            self._owed[-1] += items  # To find the end, the total is all that matters.

    def _check_size(self) -> None:
        self._max_bytes, self._max_items = self._utmost_limits()
        if self._items > self._max_items:
            self._refuse(Failure("too large", f"a message is limited to {self._max_items:,} items"))
        elif self._at > self._max_bytes:
            self._refuse(too_large("a message", self._max_bytes))

    def _refuse(self, failure: Failure) -> None:
        if not (self._skipping or self._may_skip()):
            raise failure
        self._skipping = True

    # What a subclass may say of a pending message that is past the usual limits

    def _utmost_limits(self) -> tuple[int, int]:
        """The bytes and items that it may have after all."""
        return self._usual_limits

    def _may_skip(self) -> bool:
        """Whether it can be passed over, so that the stream goes on."""
        return False

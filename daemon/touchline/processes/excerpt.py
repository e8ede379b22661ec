"""Keeping a bounded part of a program's output."""

from touchline_protocol.messages import printable


class Excerpt:
    """The start and the end of a stream of any length."""

    def __init__(self, size: int) -> None:
        self._half = size // 2
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if len(self._kept) > 3 * self._half:  # With slack, or each line would move the whole end.
            self._trim()

    def last_lines(self, count: int, length: int) -> list[str]:
        lines = self._kept[-length:].decode("utf-8", "replace").splitlines()
        return [printable(line.expandtabs().strip()) for line in lines if line.strip()][-count:]

    def text(self) -> str:
        """What was kept, with nothing in it that could act on a terminal."""
        self._trim()
        start, end = self._kept[: self._half], self._kept[self._half :]
        gap = b"\n[%d bytes left out]\n" % self._dropped if self._dropped else b""
        lines = (start + gap + end).decode("utf-8", "replace").replace("\r\n", "\n").split("\n")
        return "\n".join(printable(line.expandtabs()) for line in lines)

    def _trim(self) -> None:
        excess = max(0, len(self._kept) - 2 * self._half)
        del self._kept[self._half : self._half + excess]
        self._dropped += excess

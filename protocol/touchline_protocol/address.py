"""Where a referee or a bot listens: `[HOST:]PORT`."""

import re
from typing import NamedTuple

from .messages import shorten


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read `7070`, `example.org:7070` or `[::1]:7070`. The default host is 127.0.0.1."""
        label = r"[A-Za-z0-9_-]{1,63}"
        host = rf"\[(?P<ipv6>[0-9A-Fa-f:.]+)\]|(?P<name>{label}(\.{label})*\.?)"
        match = re.fullmatch(rf"(({host})?:)?(?P<port>[0-9]{{1,5}})", text.strip())
        if not match or int(match["port"]) > 65535:
            raise ValueError(f"'{shorten(text, 80)}' is not [HOST:]PORT, with a port up to 65535")
        return cls(match["ipv6"] or match["name"] or "127.0.0.1", int(match["port"]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

"""The daemon's settable limits, and the counts that are held to them."""

import sys
from typing import NamedTuple

from touchline_protocol.messages import Failure


class Limits(NamedTuple):
    """What the flags `--max-*` set."""

    connections: int = 1024
    tables: int = 50_000
    moves: int = 2_000_000
    idle: float = 600.0
    backlog: int = 256
    """MiB of events that watchers have yet to be sent."""
    # These three bind TCP clients only.
    processes: int = 64
    matches: int = 16
    games: int = 10_000


class Quota:
    """How much of one limit is in use. It is taken before the work that needs it is done."""

    def __init__(self, what: str, limit: int = sys.maxsize) -> None:
        self.what = what
        self.limit = limit
        self.used = 0

    def has_room(self, amount: int = 1) -> bool:
        return amount <= 0 or self.used + amount <= self.limit

    def check(self, amount: int = 1) -> None:
        if not self.has_room(amount):
            raise self.refusal()

    def refusal(self) -> Failure:
        return Failure("too large", f"the daemon is limited to {self.limit:,} {self.what}")

    def take(self, amount: int = 1) -> None:
        self.check(amount)
        self.used += amount

    def give(self, amount: int = 1) -> None:
        self.used -= amount

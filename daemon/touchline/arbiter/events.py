"""What onlookers are told of games in progress.

`clocks` holds the seconds that the first and the second bot may take over their next move.
"""

from collections.abc import Callable

from msgspec import Struct


class Started(Struct, frozen=True, tag=True):
    id: int
    game: str
    first: str
    second: str
    moves: list[str]
    clocks: tuple[float, float]


class Moved(Struct, frozen=True, tag=True):
    id: int
    move: str
    clocks: tuple[float, float]


class Ended(Struct, frozen=True, tag=True):
    id: int
    result: str
    reason: str


Event = Started | Moved | Ended
Emit = Callable[[Event], None]
"""Called on the loop that runs the clocks, so it never blocks."""

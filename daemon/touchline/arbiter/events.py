"""What onlookers are told of games in progress."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from touchline.games import Game, opponent
from touchline.players.clock import Reading
from touchline.store.record import MoveInfo


class Decision(Struct, frozen=True):
    """A move, with who made it, how long that took, and what its maker said of it."""

    who: str
    move: str
    seconds: float = 0.0
    info: MoveInfo | None = None
    by_default: bool = False
    """Whether the referee made it, for a bot that meets only the board."""


class Status(Struct, frozen=True):
    """Where a game stands at one instant."""

    turn: int = 0
    to_move: str | None = None
    first: str = "first"
    """The first player's colour, or `first` until sides are chosen."""
    clocks: tuple[Reading, Reading] = (Reading(), Reading())
    """The first player's and the second's."""

    @classmethod
    def of(cls, game: Game, clocks: tuple[Reading, Reading] = (Reading(), Reading())) -> "Status":
        return cls(game.turn, game.to_move, game.first or "first", clocks)

    def milliseconds(self) -> dict[str, int | None]:
        """What each has left, by colour or by `first` and `second`; None for no clock."""
        sides = zip((self.first, opponent(self.first)), self.clocks, strict=True)
        left = {who: None if clock.left is None else int(clock.left * 1000) for who, clock in sides}
        return dict(sorted(left.items()))


class Started(Struct, frozen=True, tag=True):
    id: int
    game: str
    first: str
    second: str
    moves: list[str]
    clocks: tuple[float, float] = (0.0, 0.0)
    status: Status = Status()
    started: str = ""
    """As in the record. It tells a game from one that is played again under the same id."""


class Moved(Struct, frozen=True, tag=True):
    id: int
    move: str = ""
    clocks: tuple[float, float] = (0.0, 0.0)
    decision: Decision = Decision("", "")
    status: Status = Status()


class Ended(Struct, frozen=True, tag=True):
    id: int
    result: str
    reason: str
    status: Status | None = None
    """None for a game that was broken off."""


Event = Started | Moved | Ended
Emit = Callable[[Event], None]
"""Called on the loop that runs the games, so it never blocks."""


def as_json(event: Event, **source: str | int) -> dict[str, Any]:
    """An event as the protocol and the page's API give it. `source` names its table or game."""
    match event:
        case Started():
            players = {"first": event.first, "second": event.second}
            start = {"description": event.game, **players, "moves": event.moves}
            return {"event": "start", **source, **start, **_status(event.status)}
        case Moved(decision=decision):
            move = {"who": decision.who, "move": decision.move}
            info = {"info": msgspec.to_builtins(decision.info)} if decision.info else {}
            return {"event": "move", **source, **move, **_status(event.status), **info}
        case Ended():
            return {"event": "end", **source, "result": event.result, "reason": event.reason}


def _status(status: Status) -> dict[str, Any]:
    return {"turn": status.turn, "to_move": status.to_move, "clocks": status.milliseconds()}

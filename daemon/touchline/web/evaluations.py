"""What the bots thought of a game while they played it."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from touchline.games import Move, opponent
from touchline.games.players import COLOURS
from touchline.store.record import MoveInfo, Record

from .charts import Plot, Point, Scale

_GREATEST_LEAD = 1e6  # A bot may say anything, and the plot's arithmetic must stay finite.


class Thought(NamedTuple):
    move: int
    """The number of the move that it came with."""
    info: MoveInfo


class Evaluations:
    """Each colour's `move_info`, and Black's prospects as each of the two bots saw them."""

    def __init__(self, record: Record) -> None:
        self._length = len(record.moves)
        self._thoughts: dict[str, list[Thought]] = {colour: [] for colour in COLOURS}
        first = "white" if record.first == record.white != record.black else "black"
        colours = {"first": first, "second": opponent(first)}
        for number, (move, info) in enumerate(zip(record.moves, record.info, strict=False), 1):
            if info:
                who = Move.parse(move).who
                self._thoughts[colours.get(who, who)].append(Thought(number, info))

    def latest(self, move: int) -> dict[str, Thought | None]:
        """What each colour that ever says anything had said last, after this many moves."""
        latest = {}
        for colour, thoughts in self._thoughts.items():
            if thoughts:
                said = bisect_right(thoughts, move, key=lambda thought: thought.move)
                latest[colour] = thoughts[said - 1] if said else None
        return latest

    def plot(self) -> Plot | None:
        """Black's chance of winning, or else Black's lead, if either bot gave one."""
        x = Scale(0, self._length)
        if chances := self._lines("win"):
            return Plot(x, Scale(0, 100), dict(chances), unit="%")
        if leads := self._lines("lead"):
            y = Scale.around([0, *(lead for line in leads.values() for _, lead in line)])
            return Plot(x, y, dict(leads))
        return None

    def greatest_swing(self) -> int | None:
        """The move at which a bot's opinion differed most from its own one before."""
        lines = self._lines("win") or self._lines("lead")
        swings = (
            (abs(after - before), -move)
            for line in lines.values()
            for (_, before), (move, after) in pairwise(line)
        )
        size, move = max(swings, default=(0, 0))
        return int(-move) if size else None

    def _lines(self, figure: str) -> dict[str, list[Point]]:
        lines: dict[str, list[Point]] = {}
        for colour, thoughts in self._thoughts.items():
            for move, info in thoughts:
                if (own := getattr(info, figure)) is None:
                    continue
                if figure == "win":
                    blacks = 100 * (own if colour == "black" else 1 - own)
                else:
                    own = max(-_GREATEST_LEAD, min(own, _GREATEST_LEAD))
                    blacks = own if colour == "black" else -own
                lines.setdefault(colour, []).append((move, blacks))
        return lines

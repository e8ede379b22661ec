"""A Belt position made for searching: it knows its belts, and a change gives a new position."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from touchline.games import Belt, opponent
from touchline.games.belt.board import Board
from touchline.games.belt.geometry import Point, on_board, touches_grey

from .turns import read_board

GREY: Point = (-1, -1)
"""The rim, as a member of a group."""

Group = frozenset[Point]


@dataclass(slots=True)
class Position:
    board: Board
    supply: int
    recolor: bool
    groups: dict[Point, Group]
    """For each piece and for grey, everything in its range."""
    belted: dict[str, set[Point]]
    """The belted pieces, by colour."""

    @classmethod
    def of(cls, game: Belt) -> Self:
        board = read_board(game)
        groups = {piece: _group(board, piece) for piece in board.colours}
        groups[GREY] = frozenset(piece for piece, group in groups.items() if GREY in group)
        belted: dict[str, set[Point]] = {"black": set(), "white": set()}
        position = cls(board, game.supply, game.rules["recolor"] == "on", groups, belted)
        position._judge(board.colours)
        return position

    def is_free(self, place: Point) -> bool:
        return on_board(place, self.board.size) and not self.board.obstacle(place)

    def can_act(self, colour: str) -> bool:
        return bool(self.supply or self.board.counts[colour] or self.belted[opponent(colour)])

    def loose(self, piece: Point) -> list[Point]:
        """The members of a piece's group that are in range of fewer than two others."""
        groups, group = self.groups, self.groups[piece]
        return [member for member in group if len(groups[member] & group) < 2]

    def lift(self, source: Point | None) -> "Position":
        """The position with a piece in hand, from the board or, for None, from the supply."""
        after = self._copy()
        if source is None:
            after.supply -= 1
            return after
        after.belted[self.board.colours[source]].discard(source)
        after.board.lift(source)
        group = after.groups.pop(source)
        for member in group:
            after.groups[member] -= {source}
        after._judge(group)
        return after

    def put(self, target: Point | None, colour: str) -> "Position":
        """The position with the piece in hand on a free place or, for None, in the supply."""
        after = self._copy()
        if target is None:
            after.supply += 1
            return after
        after.board.put(target, colour)
        group = after.groups[target] = _group(self.board, target)
        for member in group:
            after.groups[member] |= {target}
        after._judge((target, *group))
        return after

    def _copy(self) -> "Position":
        belted = {"black": self.belted["black"].copy(), "white": self.belted["white"].copy()}
        return Position(self.board.copy(), self.supply, self.recolor, self.groups.copy(), belted)

    def _judge(self, pieces: Iterable[Point]) -> None:
        """Bring `belted` up to date for these pieces. This is the search's innermost loop."""
        groups, colours = self.groups, self.board.colours
        for piece in pieces:
            if piece is GREY:
                continue
            group, belted = groups[piece], self.belted[colours[piece]]
            belted.discard(piece)
            if len(group) >= 3:
                for member in group:
                    if len(groups[member] & group) < 2:
                        break
                else:
                    belted.add(piece)


def _group(board: Board, place: Point) -> Group:
    members = board.neighbours(place)
    if touches_grey(place, board.size):
        members.append(GREY)
    return frozenset(members)

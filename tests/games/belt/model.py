"""Belt as the rule book words it: slow, immutable, and sharing no code with the real thing."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from tests.games.lockstep import require

OTHER = {"black": "white", "white": "black"}
GREY = "grey"


def read(place):
    return None if place == "off" else tuple(Decimal(n) for n in place.split(","))


def write(point):
    return ",".join(f"{n.normalize():f}" for n in point) if point else "off"


def closer(a, b, distance):
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 < distance**2


@dataclass(frozen=True)
class Model:
    rules: dict
    board: dict = field(default_factory=dict)
    to_move: str | None = "black"
    turn: int = 0
    result: str | None = None
    reason: str | None = None

    @property
    def supply(self):
        return self.rules["pieces"] - len(self.board)

    def to_rim(self, point):
        return min(*point, *(self.rules["size"] - n for n in point))

    def in_range(self, a, b):
        if a == b:
            return False
        if GREY in (a, b):
            return self.to_rim(b if a == GREY else a) < Decimal("1.5")
        return closer(a, b, 2)

    def is_belted(self, piece):
        group = [other for other in (*self.board, GREY) if self.in_range(piece, other)]
        return bool(group) and all(sum(self.in_range(a, b) for b in group) >= 2 for a in group)

    def may_take(self, piece):
        return self.board[piece] == self.to_move or self.is_belted(piece)

    def relocate(self, source, target):
        board, colour = dict(self.board), self.to_move
        if source is None:
            require(self.supply, "supply-empty")
        else:
            require(source in board, "no-piece")
            require(self.may_take(source), "not-belted")
            shown = board.pop(source)
            if self.rules["recolor"] == "off":
                colour = shown
        if target is not None:
            require(self.to_rim(target) >= Decimal("0.5"), "off-board")
            require(not any(closer(target, other, 1) for other in board), "overlap")
            board[target] = colour
        return replace(self, board=board)

    def play(self, move):
        require(self.to_move, "game-over")
        other = OTHER[self.to_move]
        if move == "resign":
            return self.ended(f"{other[0].upper()}+R", "resign")
        require(move.count(";") < 2, "too-many")
        after = self
        for relocation in move.split(";"):
            after = after.relocate(*map(read, relocation.split(">")))
        after = replace(after, to_move=other, turn=self.turn + 1)
        if not after.supply and not any(map(after.may_take, after.board)):
            return after.ended(f"{self.to_move[0].upper()}+", "no-action")
        if after.turn == self.rules["limit"]:
            lead = len(after.pieces("black")) - len(after.pieces("white"))
            return after.ended(f"{'B' if lead > 0 else 'W'}+{abs(lead)}" if lead else "0", "limit")
        return after

    def ended(self, result, reason):
        return replace(self, to_move=None, result=result, reason=reason)

    def pieces(self, colour):
        return [write(piece) for piece in sorted(self.board) if self.board[piece] == colour]

    def state(self):
        same = ("rules", "to_move", "turn", "result", "reason", "supply")
        return {
            **{key: getattr(self, key) for key in same},
            **{colour: self.pieces(colour) for colour in OTHER},
            "phase": "play" if self.to_move else "over",
            "score": {colour: len(self.pieces(colour)) for colour in OTHER},
            "belted": [write(piece) for piece in sorted(self.board) if self.is_belted(piece)],
        }

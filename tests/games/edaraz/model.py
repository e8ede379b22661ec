"""Edaraz as the rule book words it: slow, immutable, and sharing no code with the real thing."""

from dataclasses import dataclass, field, replace
from functools import cache

from tests.games.lockstep import Refused, require

DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1))
OTHER = {"black": "white", "white": "black"}


def name(cell):
    return f"{chr(ord('a') + cell[0])}{cell[1] + 1}"


@cache
def neighbours(size):
    span = range(2 * size - 1)
    cells = {(x, y) for x in span for y in span if abs(x - y) < size}
    return {(x, y): {(x + i, y + j) for i, j in DIRECTIONS} & cells for x, y in sorted(cells)}


def has_lifeline(size, board, cell, living):
    around = neighbours(size)
    for i, j in DIRECTIONS:
        at = cell[0] + i, cell[1] + j
        while at in around and at not in board:
            if len(around[at]) < 6:
                return True
            at = at[0] + i, at[1] + j
        if at in living:
            return True
    return False


def dead(size, board, colour):
    stones, living = {cell for cell in board if board[cell] == colour}, set()
    while found := {c for c in stones - living if has_lifeline(size, board, c, living)}:
        living |= found
    return stones - living


@dataclass(frozen=True)
class Model:
    rules: dict
    phase: str
    to_move: str | None
    first: str | None
    komi: int
    prison: dict
    board: dict = field(default_factory=dict)
    turns: tuple = ()  # (mover, board) at the end of each
    captured: frozenset = frozenset()
    proposed: bool = False
    result: str | None = None
    reason: str | None = None

    @classmethod
    def start(cls, rules):
        prison = {"black": rules["komi"], "white": 0}
        if rules["pie"] == "on":
            return cls(rules, "offer", "first", None, 0, prison)
        phase = "handicap" if rules["handicap"] else "play"
        return cls(rules, phase, "black", "black", rules["komi"], prison)

    def play(self, move):
        require(self.phase != "over", "game-over")
        verb, _, argument = move.partition(":")
        mover, after = self.to_move, replace(self, captured=frozenset())
        match self.phase, verb:
            case "offer", "komi":
                komi = int(argument)
                require(0 <= komi <= len(neighbours(self.rules["size"])), "bad-komi")
                prison = {"black": komi, "white": 0}
                return replace(after, phase="choose", to_move="second", komi=komi, prison=prison)
            case "choose", "side":
                return replace(after, phase="play", to_move="black", first=OTHER[argument])
            case "handicap" | "play" | "answer", "resign":
                return after.won_by(OTHER[mover], "R", "resign")
            case "play", "propose":
                require(self.turns and not self.proposed, "cannot-propose")
                return replace(after, phase="answer", to_move=OTHER[mover], proposed=True)
            case "answer", "decline":
                return replace(after, phase="play", to_move=OTHER[mover])
            case "answer", "accept":
                return after.counted("agreed")
            case "play", "release":
                require(self.prison[OTHER[mover]], "prison-empty")
                return replace(after, prison=self.prison_with(-1)).turn_ended()
            case "handicap" | "play", _ if move[1:].isdigit():
                after = after.place((ord(move[0]) - ord("a"), int(move[1:]) - 1))
                if self.phase == "handicap" and len(after.board) < self.rules["handicap"]:
                    return after if after.actions() else after.won_by("white", "", "no-action")
                return after.turn_ended()
        raise Refused("wrong-phase")

    def place(self, cell):
        size, mover = self.rules["size"], self.to_move
        require(cell in neighbours(size), "off-board")
        require(cell not in self.board, "occupied")
        board = self.board | {cell: mover}
        if self.rules["lifeline"] == "placed":
            require(cell not in dead(size, board, mover), "no-lifeline")
        else:
            friends = {other for other in self.board if self.board[other] == mover}
            require(has_lifeline(size, self.board, cell, friends), "no-lifeline")
        captured = dead(size, board, OTHER[mover])
        board = {other: colour for other, colour in board.items() if other not in captured}
        require(not dead(size, board, mover), "suicide")
        require((mover, board) not in self.turns, "repetition")
        return replace(self, board=board, captured=captured, prison=self.prison_with(len(captured)))

    def prison_with(self, more):
        enemy = OTHER[self.to_move]
        return self.prison | {enemy: self.prison[enemy] + more}

    def actions(self):
        moves = []
        for cell in neighbours(self.rules["size"]):
            try:
                self.place(cell)
            except Refused:
                continue
            moves.append(name(cell))
        return moves + ["release"] * (self.prison[OTHER[self.to_move]] > 0)

    def turn_ended(self):
        mover = self.to_move
        turns = (*self.turns, (mover, self.board))
        after = replace(self, phase="play", to_move=OTHER[mover], turns=turns, proposed=False)
        if not after.actions():
            return after.won_by(mover, "", "no-action")
        return after.counted("limit") if len(turns) == self.rules["limit"] else after

    def won_by(self, colour, mark, reason):
        result = f"{colour[0].upper()}+{mark}"
        return replace(self, phase="over", to_move=None, result=result, reason=reason)

    def counted(self, reason):
        score = self.score()
        winner = max(score, key=score.get)
        return self.won_by(winner, f"{score[winner] - score[OTHER[winner]]:g}", reason)

    def score(self):
        around = neighbours(self.rules["size"])
        score = {colour: self.prison[OTHER[colour]] for colour in OTHER}
        if self.turns:
            score[self.turns[-1][0]] += 0.5
        empty = set(around) - set(self.board)
        while empty:
            region = {empty.pop()}
            while more := {n for cell in region for n in around[cell]} & empty:
                region |= more
                empty -= more
            owners = {self.board[n] for cell in region for n in around[cell] if n in self.board}
            if len(owners) == 1:
                score[owners.pop()] += len(region)
        return score

    def legal(self):
        if self.phase in ("handicap", "play"):
            return self.actions()
        return {
            "offer": [f"komi:{n}" for n in range(len(neighbours(self.rules["size"])) + 1)],
            "choose": ["side:black", "side:white"],
            "answer": ["accept", "decline"],
            "over": [],
        }[self.phase]

    def state(self):
        same = ("rules", "phase", "to_move", "result", "reason", "prison", "komi", "first")
        return {
            **{key: getattr(self, key) for key in same},
            **{c: [name(at) for at in sorted(self.board) if self.board[at] == c] for c in OTHER},
            "turn": len(self.turns),
            "score": self.score(),
            "legal": self.legal(),
            "captured": [name(cell) for cell in sorted(self.captured)],
            "can_propose": self.phase == "play" and bool(self.turns) and not self.proposed,
        }

"""The course of a game of Edaraz: its phases, the prison and the count."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import BadOption, IllegalMove, MalformedMove, quote
from ..game import Game
from ..options import Options, Rules, Variation
from ..outcome import Outcome
from ..picture import frame
from ..players import opponent
from . import drawing
from .board import BLACK, STONES, Board
from .grid import count_cells, grid_of
from .notation import Action, common_moves, describe_move, parse_move

if TYPE_CHECKING:
    from .encoding import EdarazEncoding

# A move's cell (None unless it is a placement), its captives, and whether it left a new board.
Memo = tuple[int | None, tuple[int, ...], bool]

# For each phase: its verbs other than `resign`, and its task in words.
_PHASES = {
    "offer": (("komi",), "name the komi"),
    "choose": (("side",), "choose a side"),
    "handicap": (("place",), "place a handicap stone"),
    "play": (("place", "release", "propose"), "place, release or propose"),
    "answer": (("accept", "decline"), "accept or decline the end"),
}
_DEFAULT_DECISIONS = {"offer": "komi:0", "choose": "side:white", "answer": "decline"}
_PIE = ("offer", "choose")
_NOTHING_PLACED: Memo = (None, (), False)


class Edaraz(Game):
    """Options: `size`, `komi`, `pie`, `handicap`, `lifeline` and `limit`."""

    name = "edaraz"
    phases = tuple(_PHASES)
    variations = (
        Variation("komi, and a release", 12, {"komi": 3}, wish="release"),
        Variation("a handicap", 8, {"handicap": 3}),
        Variation("against a handicap", 8, {"handicap": 3}, first=False),
        Variation("offering the pie", 4, {"pie": "on"}, all_phases=True),
        Variation("choosing a side", 4, {"pie": "on"}, first=False, all_phases=True),
        Variation("answering a proposal", 8, wish="propose", all_phases=True),
    )

    size: int
    """The number of cells on a side."""
    komi: int
    """As set, or as offered in the pie."""

    def set_up(self, options: Options) -> None:
        self.size = size = options.number("size", 9, 2, 13)
        komi = options.number("komi", 0, 0, count_cells(size))
        pie = options.word("pie", "off", "on")
        handicap = options.number("handicap", 0, 0, 2 * size)
        lifeline = options.word("lifeline", "placed", "before")
        if pie == "on" and (komi or handicap):
            raise BadOption("pie", "pie=on needs komi=0 and handicap=0")
        self._board = Board(grid_of(size), lenient=lifeline == "before")
        self._captives = {"black": 0, "white": 0}  # by captor
        self._set_komi(komi)
        if pie == "on":
            self.phase, self.to_move, self.first = "offer", "first", None
        elif handicap:
            self.phase = "handicap"

    # Moves

    def parse(self, move: str) -> tuple[str, Action]:
        return common_moves(self.size).get(move) or parse_move(move, self.size)

    def apply(self, action: tuple[str, Any], mover: str) -> Memo | None:
        verb, argument = action
        if verb not in _PHASES[self.phase][0]:
            raise IllegalMove("wrong-phase", f"{mover} has to {self.task}")
        match verb:
            case "place":
                return self._place(argument, mover)
            case "release":
                return self._release(mover)
            case "propose":
                if not self.can_propose:
                    when = "again in this turn" if self.turn else "until the first turn is complete"
                    raise IllegalMove("cannot-propose", f"the end cannot be proposed {when}")
                self.phase, self.to_move = "answer", opponent(mover)
            case "decline":
                self.phase, self.to_move = "play", opponent(mover)
            case "accept":
                self.end(Outcome.by_count(*self.score(), "agreed"))
            case "komi":
                if not 0 <= argument <= count_cells(self.size):
                    raise IllegalMove("bad-komi", f"komi runs from 0 to {count_cells(self.size)}")
                self._set_komi(argument)
                self.phase, self.to_move = "choose", "second"
                return _NOTHING_PLACED
            case "side":
                self.phase, self.to_move, self.first = "play", "black", opponent(argument)
                return _NOTHING_PLACED
        return None

    def _place(self, cell: int | str, mover: str) -> Memo:
        if isinstance(cell, str):
            raise IllegalMove("off-board", f"a board of size {self.size} has no cell {cell}")
        board, stone = self._board, STONES[mover]
        captives = board.place(cell, stone)
        if captives:
            self._captives[mover] += len(captives)
        if self.phase == "handicap":
            # Black cannot get stuck here: with no white stone about, any empty interior cell is
            # legal, and only size 2 can run out of those, with edge cells to spare.
            if board.masks[BLACK].bit_count() != self.rules["handicap"]:
                return cell, captives, False
            self.phase = "play"
        is_new = board.remember(stone)
        self.end_turn()
        return cell, captives, is_new

    def _release(self, mover: str) -> Memo:
        if not self._captives[mover]:
            raise IllegalMove("prison-empty", f"the prison holds no {opponent(mover)} stone")
        self._captives[mover] -= 1
        is_new = self._board.remember(STONES[mover])
        self.end_turn()
        return None, (), is_new

    def revert(self, memo: Memo | None, mover: str) -> None:
        if memo is None:
            return
        cell, captives, is_new = memo
        if is_new:
            self._board.forget(STONES[mover])
        if cell is not None:
            self._board.take_back(cell, captives)
            self._captives[mover] -= len(captives)
        elif self.phase == "offer":
            self._set_komi(0)
        elif self.phase == "choose":
            self.first = None
        else:
            self._captives[mover] += 1

    def _set_komi(self, komi: int) -> None:
        self.komi = self._captives["white"] = komi

    def can_move(self, colour: str) -> bool:
        return self._captives[colour] > 0 or self._board.can_place(STONES[colour])

    # Looking

    @property
    def cells(self) -> list[str]:
        """Every cell of the board, sorted by x and then y."""
        return list(self._board.grid.cells)

    @property
    def edge_cells(self) -> list[str]:
        """The cells with fewer than six neighbours."""
        return self._board.grid.named(self._board.grid.edge)

    def stones(self, colour: str) -> list[str]:
        """The cells that hold this colour."""
        return self._board.grid.named(self._board.masks[STONES[colour]])

    occupied = stones

    @property
    def prison(self) -> dict[str, int]:
        """How many stones of each colour are in prison."""
        return {"black": self._captives["white"], "white": self._captives["black"]}

    @property
    def captured(self) -> list[str]:
        """The cells of the stones that the last move took."""
        return self._captured_by(len(self.history) - 1)

    def _captured_by(self, index: int) -> list[str]:
        memo: Memo | None = self.memo(index) if index >= 0 else None
        captives = memo[1] if memo else ()
        return [self._board.grid.names[cell] for cell in sorted(captives)]

    @property
    def can_propose(self) -> bool:
        """Whether the player to move may propose the end."""
        return self.phase == "play" and self.turn > 0 and self.moves[-1].text != "decline"

    def territory(self) -> dict[str, list[str]]:
        """The empty cells that count for each colour."""
        black, white = map(self._board.grid.named, self._board.territories())
        return {"black": black, "white": white}

    def lifelines(self, cell: str) -> list[list[str]]:
        """The lines of sight that keep the stone on `cell` alive; none if the cell is empty.

        Each runs from a neighbour of the cell to an empty edge cell, or to a friend whose own life
        does not depend on this stone.
        """
        grid = self._board.grid
        if cell not in grid.cells:
            raise MalformedMove(f"{quote(cell)} is not a cell of this board")
        if not self._board.at[grid.cells[cell]]:
            return []
        return [[grid.names[c] for c in ray] for ray in self._board.lifelines(grid.cells[cell])]

    def legal_moves(self) -> list[str]:
        """Every legal move but `resign` and `propose`."""
        if self.to_move is None:
            return []
        if self.phase == "offer":
            return [f"komi:{komi}" for komi in range(count_cells(self.size) + 1)]
        if self.phase == "choose":
            return ["side:black", "side:white"]
        if self.phase == "answer":
            return ["accept", "decline"]
        moves = self._board.grid.named(self._board.legal_cells(STONES[self.to_move]))
        if self._captives[self.to_move]:
            moves.append("release")
        return moves

    def score(self) -> tuple[float, float]:
        """Territory, plus enemy stones in prison, plus a half for whoever acted last."""
        (black, white), (black_half, white_half) = self._board.territories(), self._halves()
        return (
            black.bit_count() + self._captives["black"] + black_half,
            white.bit_count() + self._captives["white"] + white_half,
        )

    def score_parts(self) -> dict[str, tuple[float, float]]:
        black, white = self._board.territories()
        return {
            "territory": (black.bit_count(), white.bit_count()),
            "prisoners": (self._captives["black"], self._captives["white"]),
            "last turn": self._halves(),
        }

    def _halves(self) -> tuple[float, float]:
        return (0.5, 0.0) if self.turn % 2 else (0.0, 0.5 if self.turn else 0.0)

    def images(self, place: str) -> Sequence[str]:
        return self._board.grid.images(place)

    def state(self) -> dict[str, Any]:
        state = super().state()
        state["prison"] = self.prison
        state["captured"] = self.captured
        state["komi"] = self.komi
        state["first"] = self.first
        state["can_propose"] = self.can_propose
        return state

    def encoding(self) -> "EdarazEncoding":
        from .encoding import EdarazEncoding

        return EdarazEncoding(self, self._board, self._captives)

    # Showing

    @property
    def task(self) -> str:
        return _PHASES[self.phase][1] if self.to_move else super().task

    def describe_last_move(self) -> str:
        return describe_move(self.moves[-1].text, self.captured)

    def showboard(self) -> str:
        return "\n".join([self.caption, *drawing.draw_text(self._position())])

    def svg(self, explain: str | None = None) -> str:
        """The picture, with the lifelines of the stone on `explain` if that is given."""
        return frame(self, *drawing.draw_svg(self._position(), explain))

    def hint(self, place: str) -> str:
        return drawing.draw_hint(self._board, place)

    def _position(self) -> drawing.Position:
        last = self.moves[-1].text if self.moves else None
        return drawing.Position(self._board, self.prison, self.score(), last, self.captured)

    # Matches

    @classmethod
    def match_limit(cls, rules: Rules) -> int:
        return 10 * count_cells(int(rules["size"]))

    @property
    def moves_left_in_turn(self) -> int:
        return int(self.rules["handicap"]) - len(self.moves) if self.phase == "handicap" else 1

    @property
    def fixed_sides(self) -> bool:
        return bool(self.rules["handicap"])

    @property
    def takes_openings(self) -> bool:
        return self.rules["pie"] == "off" and not self.rules["handicap"]

    @property
    def undecided(self) -> frozenset[str]:
        return frozenset({"komi"} if self.phase in _PIE else ())

    def default_decision(self) -> str | None:
        return _DEFAULT_DECISIONS.get(self.phase)

    def is_plain(self, move: str) -> bool:
        return not move.startswith(("komi:", "side:", "propose", "accept", "decline"))

    def plain_rules(self) -> Rules:
        return {**self.rules, "komi": self.komi, "pie": "off"}

    def plain_state(self) -> dict[str, Any]:
        if self.phase in _PIE:
            return type(self)(**self.plain_rules()).state()
        if self.phase == "answer":
            before_proposal = self.copy()
            before_proposal.undo()
            return before_proposal.plain_state()
        last = len(self.history) - 1
        while last >= 0 and not self.is_plain(self.moves[last].text):
            last -= 1
        state = self.state()
        state["rules"] = self.plain_rules()
        state["first"], state["can_propose"] = "black", False
        if last != len(self.history) - 1:
            state["last"] = self.history[last] if last >= 0 else None
            state["captured"] = self._captured_by(last)
        return state

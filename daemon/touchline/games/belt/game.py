"""The course of a game of Belt: who may take what, the supply and the end."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import IllegalMove
from ..game import Game
from ..options import Options, Rules
from ..picture import frame
from . import drawing
from .board import Board
from .geometry import DIAMETER, Point, format_point, free_region, images, on_board, parse_point
from .menu import build_menu
from .notation import Relocation, Step, describe_turn, parse_turn
from .survey import Survey

if TYPE_CHECKING:
    from .encoding import BeltEncoding


class Belt(Game):
    """Options: `size`, `pieces`, `recolor` and `limit`.

    Methods take and give points as text, like `3.5,4.25`; `touchline.games.belt.geometry` has the
    same geometry in integers.
    """

    name = "belt"
    lists_all_moves = False

    size: int
    """The side of the board, in piece diameters."""
    supply: int
    """How many pieces are off the board."""

    def set_up(self, options: Options) -> None:
        self.size = options.number("size", 19, 4, 40)
        self.supply = options.number("pieces", 152 * self.size**2 // 361, 1, 700)
        self._recolor = options.word("recolor", "on", "off") == "on"
        self._board = Board(self.size)
        self._survey = Survey(self.size)

    # Moves

    def parse(self, move: str) -> tuple[str, list[Relocation]]:
        return parse_turn(move)

    def apply(self, action: list[Relocation], mover: str) -> tuple[Step, ...]:
        if len(action) > 2:
            raise IllegalMove("too-many", "a turn is one or two relocations")
        steps: tuple[Step, ...] = ()
        try:
            for source, target in action:
                steps += (self._relocate(source, target, mover),)
        except IllegalMove:
            self.revert(steps, mover)
            raise
        self.end_turn()
        return steps

    def _relocate(self, source: Point | None, target: Point | None, mover: str) -> Step:
        board = self._board
        colour = board.colours.get(source, mover) if source else mover
        if source is None:
            if not self.supply:
                raise IllegalMove("supply-empty", "every piece is on the board")
        elif source not in board.colours:
            raise IllegalMove("no-piece", f"no piece has its centre at {format_point(source)}")
        elif colour != mover and not board.is_belted(source):
            cause = f"{format_point(source)} is {colour}, and the pieces in its range are no belt"
            raise IllegalMove("not-belted", cause)
        if target:
            if not on_board(target, self.size):
                cause = f"{format_point(target)} is not within 0.5 to {self.size - 1}.5 both ways"
                raise IllegalMove("off-board", cause)
            if other := board.obstacle(target, source):
                cause = f"{format_point(target)} is less than 1 from {format_point(other)}"
                raise IllegalMove("overlap", cause)
        self._shift(source, target, mover if self._recolor else colour)
        return source, target, colour

    def _shift(self, source: Point | None, target: Point | None, colour: str) -> None:
        if source:
            self._board.lift(source)
        else:
            self.supply -= 1
        if target:
            self._board.put(target, colour)
        else:
            self.supply += 1

    def revert(self, memo: tuple[Step, ...], mover: str) -> None:
        for source, target, colour in reversed(memo):
            self._shift(target, source, colour)

    def can_move(self, colour: str) -> bool:
        board = self._board
        return bool(self.supply or board.counts[colour]) or any(map(board.is_belted, board.colours))

    # Looking

    def pieces(self, colour: str) -> list[str]:
        """The centres of the pieces that show this colour, sorted by x and then y."""
        return self._surveyed().named(colour)

    occupied = pieces

    @property
    def belted(self) -> list[str]:
        """The belted pieces of either colour."""
        survey = self._surveyed()
        return [survey.names[piece] for piece in sorted(survey.belted)]

    def is_free(self, point: str) -> bool:
        """Whether a piece could be put here."""
        centre = parse_point(point)
        return on_board(centre, self.size) and not self._board.obstacle(centre)

    def is_belted(self, point: str) -> bool:
        """Whether the piece here is belted, or a piece put here would be."""
        return self._board.is_belted(parse_point(point))

    def neighbours(self, point: str) -> list[str]:
        """The pieces in range of this point, other than grey and a piece on the point itself."""
        return [format_point(piece) for piece in sorted(self._board.neighbours(parse_point(point)))]

    def legal_moves(self) -> list[str]:
        """A menu of up to 128 legal turns: captures, then placements spread over the free space."""
        if self.to_move is None:
            return []
        survey = self._surveyed()
        return build_menu(self._board, survey, self.to_move, self.supply, recolor=self._recolor)

    def score(self) -> tuple[float, float]:
        """The pieces of each colour on the board."""
        return float(self._board.counts["black"]), float(self._board.counts["white"])

    def images(self, place: str) -> Sequence[str]:
        return [format_point(image) for image in images(parse_point(place), self.size)]

    def state(self) -> dict[str, Any]:
        return super().state() | {"supply": self.supply, "belted": self.belted}

    def free_space(self) -> str:
        import shapely

        region = free_region(self._board.colours, self.size)
        in_diameters = shapely.transform(region, lambda points: points / DIAMETER)
        return str(shapely.to_wkt(in_diameters, rounding_precision=3))

    def encoding(self) -> "BeltEncoding":
        from .encoding import BeltEncoding

        return BeltEncoding(self, self._board)

    def _surveyed(self) -> Survey:
        return self._survey.update(self._board)

    # Showing

    def describe_last_move(self) -> str:
        steps = self._last_steps()
        if not steps:
            return super().describe_last_move()
        return describe_turn(steps, self.moves[-1].who, recolor=self._recolor)

    def score_parts(self) -> dict[str, tuple[float, float]]:
        return {"pieces on the board": self.score()}

    def showboard(self) -> str:
        return "\n".join([self.caption, *drawing.draw_text(self._position())])

    def svg(self, explain: str | None = None) -> str:
        """The picture, with the range of the piece on `explain` and its links, if that is given."""
        piece = parse_point(explain) if explain else None
        return frame(self, *drawing.draw_svg(self._position(), piece))

    def hint(self, place: str) -> str:
        return drawing.draw_hint(self._board, parse_point(place))

    def _position(self) -> drawing.Position:
        return drawing.Position(
            self._board, self._surveyed().belted, self.supply, self._last_steps()
        )

    def _last_steps(self) -> tuple[Step, ...]:
        return self.memo() or ()

    # Matches

    @classmethod
    def match_limit(cls, rules: Rules) -> int:
        return 400

"""The interface of every game, and the house rules that they all share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from copy import copy, deepcopy
from typing import TYPE_CHECKING, Any, ClassVar, Self

from .errors import CannotUndo, GameError, IllegalMove, MalformedMove, quote
from .move import WORD, Move
from .options import Choices, Options, Rules, Variation
from .outcome import Outcome
from .picture import frame_text
from .players import COLOURS, opponent

if TYPE_CHECKING:
    from .encoding import Encoding


class Game(ABC):
    """A game in progress: its options plus its moves. Every decision is a move in some phase.

    This class keeps the turns, the history, resignation and the turn limit. A new game supplies a
    `name` and the four abstract methods; everything else has a default. Players only read the
    attributes, and change a game with `play`, `undo` and `adjudicate`.
    """

    name: ClassVar[str]
    phases: ClassVar[tuple[str, ...]] = ("play",)
    """The phases in which a player has to move."""
    lists_all_moves: ClassVar[bool] = True
    """False if there are too many moves to list, so that `legal_moves` is only a menu."""
    variations: ClassVar[tuple[Variation, ...]] = ()
    """Short games that reach the rules which a game under the defaults may miss."""

    rules: Rules
    """Every option. It never changes in a game."""
    choices: Choices
    """What each option could have been."""
    phase: str
    to_move: str | None
    """A colour, `first` or `second`; None once the game is over."""
    turn: int
    """How many turns are complete."""
    first: str | None
    """The first player's colour; None until sides are chosen."""
    outcome: Outcome | None
    moves: list[Move]
    """A resignation is a move; an adjudication is not."""
    history: list[str]
    """The same as text, like `black e5`."""

    def __init__(self, /, **options: int | str) -> None:
        reader = Options(options)
        self.rules, self.choices = reader.rules, reader.choices
        self.phase = "play"
        self.to_move = "black"
        self.turn = 0
        self.first = "black"
        self.outcome = None
        self.moves = []
        self.history = []
        # For each move: the phase and turn before it, and what `apply` returned.
        self._trail: list[tuple[str, int, Any]] = []
        # The phase and mover that an adjudication cut short.
        self._interrupted: tuple[str, str] | None = None
        self.set_up(reader)
        self._limit = reader.finish(self.name)

    def __repr__(self) -> str:
        return f"<{self.description}, after {len(self.moves)} moves>"

    # What a game must supply

    @abstractmethod
    def set_up(self, options: Options) -> None:
        """Read every option but `limit`, and lay out the start of a game."""

    @abstractmethod
    def apply(self, action: Any, mover: str) -> Any:
        """Make a move, or raise IllegalMove or MalformedMove with nothing changed.

        Call `end_turn` if the turn is complete. What this returns is kept for `revert`.
        """

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """The legal moves other than `resign`. Empty once the game is over."""

    @abstractmethod
    def occupied(self, colour: str) -> list[str]:
        """The places that hold this colour, in the same order however they were filled."""

    # What a game's own methods call

    def end_turn(self, outcome: Outcome | None = None) -> None:
        """Complete the turn. The game ends with `outcome`, or if the opponent cannot move."""
        assert self.to_move
        self.turn += 1
        self.to_move = other = opponent(self.to_move)
        if outcome:
            self.end(outcome)
        elif not self.can_move(other):
            self.end(Outcome.forfeit(other, "no-action"))
        elif self.turn == self._limit:
            self.end(Outcome.by_count(*self.score(), "limit"))

    def end(self, outcome: Outcome) -> None:
        """End the game by a move that is not a turn."""
        self.phase, self.to_move, self.outcome = "over", None, outcome

    def memo(self, index: int = -1) -> Any:
        """What `apply` returned for `moves[index]`. None for a resignation, or with no moves."""
        return self._trail[index][2] if self._trail else None

    # Rules that a game may replace

    def parse(self, move: str) -> tuple[str, Any]:
        """The canonical move and the action for `apply`: by default, both the move in lowercase."""
        if not re.fullmatch(WORD, move):
            raise MalformedMove(f"{quote(move)} is not a move of {self.name.capitalize()}")
        return move.lower(), move.lower()

    def revert(self, memo: Any, mover: str) -> None:
        """Undo the `apply` that returned `memo`. The phase, mover and turn are restored already.

        By default the game is played again from its start, which is right but slow.
        """
        again = type(self)(**self.rules)
        for move in self.moves:
            again.play(move.text)
        again.moves, again.history = self.moves, self.history
        self.__dict__ = again.__dict__

    def can_move(self, colour: str) -> bool:
        """Whether this colour, whose turn is starting, has a legal move."""
        return bool(self.legal_moves())

    def score(self) -> tuple[float, float]:
        """The count as it stands, in halves at the finest: Black's, then White's."""
        return 0.0, 0.0

    def images(self, place: str) -> Sequence[str]:
        """Where each symmetry of the board takes this place, always in the same order."""
        return [place]

    # Playing

    def play(self, move: str, who: str | None = None) -> str:
        """Make a move for `who`, by default the player to move, and return its canonical form.

        Raises MalformedMove or IllegalMove, and then changes nothing.
        """
        resigns = move.lower() == "resign"
        move, action = ("resign", None) if resigns else self.parse(move)
        phase, mover, turn = self.phase, self.to_move, self.turn
        if mover is None or (who is not None and who != mover):
            raise self._not_to_move()
        self._trail.append((phase, turn, (self._resign if resigns else self.apply)(action, mover)))
        self.moves.append(tuple.__new__(Move, (mover, move)))  # Twice as fast as Move(...).
        self.history.append(f"{mover} {move}")
        return move

    def check_turn(self, who: str) -> None:
        """Raise IllegalMove unless `who` is to move."""
        if who != self.to_move:
            raise self._not_to_move()

    def is_legal(self, move: str, who: str | None = None) -> bool:
        """Whether `play` would accept the move. Raises MalformedMove for bad notation."""
        try:
            self.play(move, who)
        except IllegalMove:
            return False
        self.undo()
        return True

    def undo(self) -> None:
        """Take back the last move or adjudication."""
        self.outcome = None
        if self._interrupted:
            self.phase, self.to_move = self._interrupted
            self._interrupted = None
        elif self._trail:
            self.phase, self.turn, memo = self._trail.pop()
            mover, move = self.moves.pop()
            self.to_move = mover
            self.history.pop()
            if move != "resign":
                self.revert(memo, mover)
        else:
            raise CannotUndo("no move has been made")

    def adjudicate(self, outcome: Outcome) -> None:
        """End the game from outside."""
        if self.to_move is None:
            raise self._not_to_move()
        self._interrupted = self.phase, self.to_move
        self.end(outcome)

    def end_by_count(self) -> None:
        """Adjudicate by the score, as if the turn limit had been reached."""
        self.adjudicate(Outcome.by_count(*self.score(), "limit"))

    def copy(self) -> Self:
        """An independent game with the same past."""
        # The entries of these never change, so shallow copies will do.
        past = self.moves, self.history, self._trail, self.rules, self.choices
        copies = {id(whole): copy(whole) for whole in past}
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            setattr(twin, name, deepcopy(value, copies))
        return twin

    def _resign(self, _: None, mover: str) -> None:
        if self.first is None:
            raise IllegalMove("wrong-phase", "nobody can resign before sides are chosen")
        self.end(Outcome.forfeit(mover, "resign"))

    def _not_to_move(self) -> IllegalMove:
        if self.outcome:
            return IllegalMove("game-over", f"the result is {self.outcome.result}")
        return IllegalMove("out-of-turn", f"{self.to_move} is to move")

    # For programs to read

    @property
    def description(self) -> str:
        """The name and every option, as `new_game` reads them."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.rules.items())])

    def state(self) -> dict[str, Any]:
        """All that a player needs to know, as fresh data that is ready for JSON."""
        black, white = self.score()
        result, reason = self.outcome or (None, None)
        return {
            "game": self.name,
            "rules": dict(self.rules),
            "phase": self.phase,
            "to_move": self.to_move,
            "turn": self.turn,
            "last": self.history[-1] if self.history else None,
            "black": self.occupied("black"),
            "white": self.occupied("white"),
            "score": {"black": black, "white": white},
            "legal": self.legal_moves(),
            "result": result,
            "reason": reason,
        }

    @property
    def keeps_score(self) -> bool:
        """Whether the game has a count of its own."""
        return type(self).score is not Game.score

    def lead(self, colour: str) -> float:
        """How far this colour is ahead in the count; negative if it is behind."""
        black, white = self.score()
        return black - white if colour == "black" else white - black

    def position_key(self) -> Hashable:
        """Equal for two games with the same player to move on one board, mirrored or turned."""
        pieces = [
            [(colour, image) for image in self.images(place)]
            for colour in COLOURS
            for place in self.occupied(colour)
        ]
        return self.to_move, frozenset(map(frozenset, zip(*pieces, strict=True)))

    def free_space(self) -> str | None:
        """As WKT, a region in which every point is a free place; None in a game of cells."""
        return None

    def encoding(self) -> "Encoding":
        """This game as arrays and numbered actions, for learning."""
        raise GameError(f"{self.name} has no encoding as arrays")

    # For people to read

    @property
    def task(self) -> str:
        """What the player to move has to do, like `choose a side`."""
        return "move" if self.phase == "play" else self.phase

    @property
    def caption(self) -> str:
        """Where the game stands, in one line."""
        title = f"{self.name.capitalize()}, turn {self.turn}"
        if self.outcome:
            return f"{title}: {self.outcome.result} ({self.outcome.reason})"
        return f"{title}: {self.to_move} to {'move' if self.phase == 'play' else self.task}"

    def describe_last_move(self) -> str:
        """What the last move did, to follow its player's name: `played e5`."""
        move = self.moves[-1].text
        return "resigned" if move == "resign" else f"played {move}"

    def score_parts(self) -> dict[str, tuple[float, float]]:
        """What the count is made of, by name. The parts add up to `score()`."""
        return {"points": self.score()} if self.keeps_score else {}

    def showboard(self) -> str:
        """The caption, then the board as text, with no empty line and no `#`."""
        lines = (" ".join([f"{colour}:", *self.occupied(colour)]) for colour in COLOURS)
        return "\n".join([self.caption, *lines])

    def svg(self) -> str:
        """The board as an SVG document, with no empty line, which also works inside HTML."""
        return frame_text(self, self.showboard().split("\n")[1:])

    def hint(self, place: str) -> str:
        """SVG to lay over `svg()`, which shows how the piece on `place` stands; empty if none."""
        return ""

    # What a match needs. A plain bot does not list `all_phases`, and only moves on the board.

    @classmethod
    def default_rules(cls) -> Rules:
        """Every option at its default."""
        return cls().rules

    @classmethod
    def match_limit(cls, rules: Rules) -> int:
        """The default `limit` in matches, which need games that end."""
        return 1000

    @property
    def moves_left_in_turn(self) -> int:
        """How many moves, the next one included, share the time of this turn."""
        return 1

    @property
    def fixed_sides(self) -> bool:
        """Whether the sides are unequal on purpose, so that the first bot is always Black."""
        return False

    @property
    def takes_openings(self) -> bool:
        """Whether the game can start with given turns."""
        return True

    @property
    def undecided(self) -> frozenset[str]:
        """The options that the players have yet to settle."""
        return frozenset()

    def default_decision(self) -> str | None:
        """The referee's move for a plain bot, or None if the decision is on the board."""
        return None

    def is_plain(self, move: str) -> bool:
        """Whether a plain bot may make this canonical move, and is told of it."""
        return True

    def plain_rules(self) -> Rules:
        """The rules that a plain bot is set up with."""
        return self.rules

    def plain_state(self) -> dict[str, Any]:
        """The state as a plain bot sees it: under `plain_rules`, and with only the plain moves."""
        return self.state()

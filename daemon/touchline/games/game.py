"""The interface of every game, and the house rules that they all share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from .errors import CannotUndo, IllegalMove
from .options import Options, Rules
from .outcome import Outcome
from .players import opponent


class Game(ABC):
    """A game is its options plus its moves. Every decision is a move in some phase.

    The attributes are for reading; only the methods change a game.
    """

    name: ClassVar[str]
    phases: ClassVar[tuple[str, ...]] = ("play",)
    """Those in which a player has to move."""

    rules: Rules
    """Every option. It never changes in a game."""
    phase: str
    to_move: str | None
    """A colour, `first` or `second`; None once the game is over."""
    turn: int
    """How many turns are complete."""
    first: str | None
    """The first player's colour; None until sides are chosen."""
    outcome: Outcome | None
    history: list[str]
    """The moves, like `black e5`. A resignation is a move; an adjudication is not."""

    def __init__(self, /, **options: int | str) -> None:
        reader = Options(options)
        self._read_options(reader)
        self.rules = reader.finish(self.name)
        self.phase = "play"
        self.to_move = "black"
        self.turn = 0
        self.first = "black"
        self.outcome = None
        self.history = []
        self._limit = int(self.rules["limit"])
        # For each move: the phase, mover and turn before it, and what `_apply` returned.
        self._trail: list[tuple[str, str, int, Any]] = []
        # The phase and mover that an adjudication cut short.
        self._interrupted: tuple[str, str] | None = None
        self._set_up()

    def __repr__(self) -> str:
        return f"<{self.description}, after {len(self.history)} moves>"

    @property
    def description(self) -> str:
        """The name and every option, as `new_game` reads them."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.rules.items())])

    # Playing

    def play(self, move: str, who: str | None = None) -> str:
        """Make a move for `who`, by default the player to move, and return its canonical form.

        Raises MalformedMove or IllegalMove, and then changes nothing.
        """
        move, action = self._parse(move)
        phase, mover, turn = self.phase, self.to_move, self.turn
        if mover is None or (who is not None and who != mover):
            raise self._not_to_move()
        if move == "resign":
            memo = None
            self._resign(mover)
        else:
            memo = self._apply(action, mover)
        self._trail.append((phase, mover, turn, memo))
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
        if self._interrupted:
            self.phase, self.to_move = self._interrupted
            self._interrupted = None
        elif self._trail:
            self.phase, mover, self.turn, memo = self._trail.pop()
            self.to_move = mover
            self.history.pop()
            if memo is not None:
                self._revert(memo, mover)
        else:
            raise CannotUndo("no move has been made")
        self.outcome = None

    def adjudicate(self, outcome: Outcome) -> None:
        """End the game from outside."""
        if self.to_move is None:
            raise self._not_to_move()
        self._interrupted = self.phase, self.to_move
        self._end(outcome)

    def end_by_count(self) -> None:
        """Adjudicate by the score, as if the turn limit had been reached."""
        self.adjudicate(Outcome.by_count(*self.score(), "limit"))

    def copy(self) -> Self:
        """An independent game with the same past."""
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            setattr(twin, name, value)
        twin.history = self.history.copy()
        twin._trail = self._trail.copy()
        twin._unshare()
        return twin

    # Looking

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """Moves to pick from blindly, so never `resign`. Empty only once the game is over."""

    @abstractmethod
    def score(self) -> tuple[float, float]:
        """The count as it stands: Black's, then White's."""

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
            "black": self._occupied_by("black"),
            "white": self._occupied_by("white"),
            "score": {"black": black, "white": white},
            "legal": self.legal_moves(),
            "result": result,
            "reason": reason,
        }

    @property
    def caption(self) -> str:
        """Where the game stands, in one line."""
        title = f"{self.name.capitalize()}, turn {self.turn}"
        if self.outcome:
            return f"{title}: {self.outcome.result} ({self.outcome.reason})"
        return f"{title}: {self.to_move} to {'move' if self.phase == 'play' else self._task()}"

    @abstractmethod
    def showboard(self) -> str:
        """The caption, then the board as text, with no empty line and no `#`."""

    @abstractmethod
    def svg(self) -> str:
        """The board as an SVG document, with no empty line, which also works inside HTML."""

    def hint(self, place: str) -> str:
        """SVG to lay over `svg()`, which shows how the piece on `place` stands; empty if none."""
        return ""

    def free_space(self) -> str | None:
        """As WKT, a region in which every point is a free place; None in a game of cells."""
        return None

    # What a match needs. A plain bot is one that meets only the board.

    @classmethod
    def default_rules(cls) -> Rules:
        """Every option at its default."""
        return cls().rules

    @classmethod
    @abstractmethod
    def match_limit(cls, rules: Rules) -> int:
        """The default `limit` in matches, which need games that end."""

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
        """The state, had only the plain moves been made, under the plain rules."""
        return self.state()

    # What a new game supplies, besides the abstract methods above

    @abstractmethod
    def _read_options(self, options: Options) -> None:
        """Read every option but `limit`, in the order of `rules`."""

    @abstractmethod
    def _set_up(self) -> None:
        """Lay out the start of a game under `self.rules`."""

    @abstractmethod
    def _parse(self, move: str) -> tuple[str, Any]:
        """The canonical move (`resign` included) and an action for `_apply`, or MalformedMove."""

    @abstractmethod
    def _apply(self, action: Any, mover: str) -> Any:
        """Act, or raise IllegalMove with nothing changed. Call `_end_turn` if the turn is complete.

        Returns an immutable memo for `_revert`, or None if there is nothing to revert.
        """

    @abstractmethod
    def _revert(self, memo: Any, mover: str) -> None:
        """Undo `_apply`. The phase, mover and turn are restored already."""

    @abstractmethod
    def _can_act(self, colour: str) -> bool:
        """Whether this colour has a legal action at the start of its turn."""

    @abstractmethod
    def _occupied_by(self, colour: str) -> list[str]:
        """The places that hold this colour, sorted by x and then y."""

    @abstractmethod
    def _unshare(self) -> None:
        """In a shallow copy, replace whatever is mutable with a copy of it."""

    def _task(self) -> str:
        """What the player to move has to do in a phase other than `play`, for the caption."""
        return self.phase

    # The house rules

    def _end_turn(self, mover: str) -> None:
        self.turn += 1
        self.to_move = other = opponent(mover)
        if not self._can_act(other):
            self._end(Outcome.forfeit(other, "no-action"))
        elif self.turn == self._limit:
            self._end(Outcome.by_count(*self.score(), "limit"))

    def _resign(self, mover: str) -> None:
        if self.first is None:
            raise IllegalMove("wrong-phase", "nobody can resign before sides are chosen")
        self._end(Outcome.forfeit(mover, "resign"))

    def _end(self, outcome: Outcome) -> None:
        self.phase, self.to_move, self.outcome = "over", None, outcome

    def _not_to_move(self) -> IllegalMove:
        if self.outcome:
            return IllegalMove("game-over", f"the result is {self.outcome.result}")
        return IllegalMove("out-of-turn", f"{self.to_move} is to move")

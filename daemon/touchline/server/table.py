"""A table: one game, the bots seated at it, and those who watch it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from touchline.arbiter.events import Decision, Ended, Moved, Status, as_json
from touchline.games import DEFAULT_GAME, Game, Move, Outcome, new_game, opponent
from touchline.players.clock import Clock, TimeControl
from touchline_protocol.limits import MOVES_IN_A_GAME
from touchline_protocol.messages import Event, Failure

from .limits import Quota

if TYPE_CHECKING:
    from .live import LiveGame

ABORTED = Outcome("Void", "aborted")


class Table:
    """A game that clients change through commands, each change being told to the watchers.

    It counts against the daemon's tables until `close`, and so does every move on it.
    """

    def __init__(self, tables: Quota, moves: Quota) -> None:
        tables.take()
        self.game = new_game(DEFAULT_GAME)
        self.named: dict[str, str] = {}
        """The options that the client named, which a restart keeps."""
        self.seats: dict[str, str] = {}
        self.live: LiveGame | None = None
        """Since `start`. It stays after the game's end, for the clocks and the record."""
        self.watchers: dict[Callable[[Event], None], None] = {}  # A set that keeps its order.
        self.holders = 0
        """How many times it is open, over all connections."""
        self.time: TimeControl | None = None
        """From `time_settings`."""
        self.clocks: dict[str, Clock] = {}
        """By player, for the bots that `genmove` asks."""
        self.followed = False
        """Whether a bot or a game loop holds this Game, which must then not be taken back."""
        self._is_awaiting_bot = False
        self._tables = tables
        self._moves = moves

    @property
    def description(self) -> str:
        """The game, and only the options that were named."""
        return " ".join([self.game.name, *(f"{key}={value}" for key, value in self.named.items())])

    @property
    def is_live(self) -> bool:
        return bool(self.live and not self.game.outcome)

    def player_at(self, seat: str) -> str:
        """Who `first` or `second` is now: a colour, once sides are chosen."""
        first = self.game.first or "first"
        return first if seat == "first" else opponent(first)

    def bot_at(self, seat: str) -> str | None:
        """The bot seated as `first` or `second`, or by colour. In the pie, `first` is Black."""
        if self.game.first:
            return self.seats.get(self.player_at(seat)) or self.seats.get(seat)
        return self.seats.get(seat) or self.seats.get("black" if seat == "first" else "white")

    # Changing the game

    def restart(self, name: str, named: dict[str, str]) -> None:
        self.replace(new_game(name, **named), named)

    def replace(self, game: Game, named: dict[str, str]) -> None:
        self._moves.take(len(game.history) - len(self.game.history))
        self.game, self.named, self.followed = game, named, False
        self.clocks.clear()
        self._reset()

    def check_room(self) -> None:
        """Raise Failure unless one more move can be stored."""
        check_length(len(self.game.history) + 1)
        self._moves.check()

    def play(self, move: str, who: str) -> None:
        if self.live and self.is_live:
            self.live.play(move, who)
            return
        moves = self._moves
        if moves.used >= moves.limit or len(self.game.history) >= MOVES_IN_A_GAME:
            self.check_room()
        if self._is_awaiting_bot:
            raise Failure("not allowed", "a bot is thinking at this table")
        self.game.play(move, who)
        self.note_move()

    @contextmanager
    def awaiting_bot(self) -> Iterator[None]:
        """For `genmove`: room is kept for the bot's move, and nobody else can move meanwhile."""
        self._moves.take()
        self.followed = self._is_awaiting_bot = True
        try:
            yield
        finally:
            self._is_awaiting_bot = False
            self._moves.give()

    def note_move(self, decision: Decision | None = None) -> None:
        """Count and announce the last move of a game that is not live."""
        self._moves.used += 1
        if self.watchers:
            decision = decision or Decision(*Move.parse(self.game.history[-1]))
            self.tell(as_json(Moved(0, decision=decision, status=Status.of(self.game))))
            self._note_ending()

    def adjudicate(self, outcome: Outcome) -> None:
        if self.live and self.is_live:
            self.live.referee.end(outcome)
        else:
            self.game.adjudicate(outcome)
            self._note_ending()

    def undo(self) -> None:
        self.lose_followers()
        before = len(self.game.history)
        self.game.undo()
        self._moves.give(before - len(self.game.history))
        self._reset()

    def lose_followers(self) -> None:
        """Have bots set up afresh for their next move: to them, a copy is another game."""
        if self.followed:
            self.game, self.followed = self.game.copy(), False

    def close(self) -> None:
        if self.is_live:
            self.adjudicate(ABORTED)
        self._moves.give(len(self.game.history))
        self._tables.give()

    # Telling

    def clocks_ms(self) -> dict[str, int | None]:
        return (self.live.referee.status() if self.live else Status.of(self.game)).milliseconds()

    def tell(self, event: Event) -> None:
        for watcher in list(self.watchers):
            watcher(event)

    def _note_ending(self) -> None:
        if outcome := self.game.outcome:
            self.tell(as_json(Ended(0, *outcome)))

    def _reset(self) -> None:
        self.live = None
        if self.watchers:
            self.tell({"event": "reset", "turn": self.game.turn, "to_move": self.game.to_move})


def check_length(moves: int) -> None:
    if moves > MOVES_IN_A_GAME:
        raise Failure("too large", f"a game is limited to {MOVES_IN_A_GAME:,} moves")

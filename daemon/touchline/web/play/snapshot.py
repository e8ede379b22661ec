"""A person's game as plain data: what was asked for, and how it stands."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from touchline.games import Game, Outcome, new_game, opponent
from touchline.games.outcome import FORFEITS
from touchline.players.clock import TimeControl

Seat = Literal["first", "second"]
SEATS: tuple[Seat, Seat] = ("first", "second")


def other_seat(seat: Seat) -> Seat:
    return "second" if seat == "first" else "first"


class Setup(NamedTuple):
    """What the host, who starts a game, chose in the lobby."""

    description: str
    """The game and its options: `belt size=9`."""
    host_seat: Seat
    bot: str | None
    """The opponent; None for a friend, who is invited by a link."""
    clock: str | None = None

    @property
    def time(self) -> TimeControl:
        """Raises ValueError if the clock is misspelt."""
        return TimeControl.parse(self.clock) if self.clock else TimeControl()

    def is_bot(self, seat: Seat) -> bool:
        return self.bot is not None and seat != self.host_seat


class Told(NamedTuple):
    """A move in words. `words` follows the player's name: "placed e5"."""

    seat: Seat
    who: str
    words: str


class Snapshot(NamedTuple):
    """A game at one moment. It is replaced and never changed, so a thread can draw it."""

    game: Game
    clocks: Mapping[Seat, float]
    """Seconds left when the turn began; empty without a clock."""
    told: tuple[Told, ...] = ()
    running_since: float | None = None
    """When the turn began, while the game is live at the daemon."""
    inviting: bool = False
    closed: bool = False
    notice: str = ""
    plain_bot: bool = False
    record_id: int | None = None

    @classmethod
    def at_start(cls, setup: Setup) -> Self:
        time = setup.time
        clocks = {} if time.main is None else dict.fromkeys(SEATS, time.main or time.increment)
        return cls(new_game(setup.description), clocks, inviting=setup.bot is None)

    def who(self, seat: Seat) -> str:
        """The seat's colour; `first` or `second` until sides are chosen."""
        first = self.game.first or "first"
        return first if seat == "first" else opponent(first)

    def seat_of(self, who: str) -> Seat:
        """In a game that ends before sides are chosen, the first player is Black."""
        return "first" if who in ("first", self.game.first or "black") else "second"

    @property
    def is_over(self) -> bool:
        """A game that has ended is closed a moment later, once it is stored."""
        return self.closed or self.game.outcome is not None

    @property
    def seat_to_move(self) -> Seat | None:
        if self.closed or self.inviting or not self.game.to_move:
            return None
        return self.seat_of(self.game.to_move)

    @property
    def both_have_moved(self) -> bool:
        return any(move.seat != self.told[0].seat for move in self.told)

    def bot_failed(self, setup: Setup) -> bool:
        """Whether the bot broke down. To run out of time on a chosen clock is only to lose."""
        outcome = self.game.outcome
        if not (outcome and outcome.winner and outcome.reason in FORFEITS):
            return False
        flagged = outcome.reason == "time" and setup.clock is not None
        return setup.is_bot(self.seat_of(opponent(outcome.winner))) and not flagged

    def clocks_at(self, now: float) -> dict[Seat, float]:
        clocks, seat = dict(self.clocks), self.seat_to_move
        if seat in clocks and self.running_since is not None:
            clocks[seat] = max(0, clocks[seat] - (now - self.running_since))
        return clocks

    def stopped(self, now: float) -> Self:
        return self._replace(clocks=self.clocks_at(now), running_since=None)

    def after(self, event: Mapping[str, Any], now: float) -> Self:
        """The game after one of the daemon's events."""
        match event["event"]:
            case "start":
                return self._timed(event, now)
            case "move":
                game, who = self.game.copy(), event["who"]
                game.play(event["move"], who)
                told = (*self.told, Told(self.seat_of(who), who, game.describe_last_move()))
                moved = self._replace(game=game, told=told)
                return moved if self.running_since is None else moved._timed(event, now)
            case "end":
                game = self.game.copy()
                if not game.outcome:
                    game.adjudicate(Outcome(event["result"], event["reason"]))
                return self.stopped(now)._replace(game=game, notice=event.get("detail", ""))
        return self

    def _timed(self, event: Mapping[str, Any], now: float) -> Self:
        left = event["clocks"] if self.clocks else {}
        clocks = {self.seat_of(who): milliseconds / 1000 for who, milliseconds in left.items()}
        return self._replace(clocks=clocks, running_since=now)

"""A game in progress, as its events tell it."""

import time
from typing import NamedTuple

from touchline.arbiter.events import Ended, Moved, Started, Status
from touchline.games import Outcome, opponent
from touchline.players.clock import Reading
from touchline.store.record import MoveInfo, Record

from .positions import Positions
from .replay import Replay


class Seat(NamedTuple):
    """A player and its clock, as a spectator sees them."""

    name: str
    who: str
    """A colour; `first` or `second` until sides are chosen."""
    to_move: bool
    clock: Reading
    flagged: bool
    """Whether it has lost on time."""


class Moment(NamedTuple):
    """All that changes in a game. The loop replaces it whole, so a thread can read it."""

    moves: int
    status: Status
    since: float
    outcome: Outcome | None = None


class LiveGame:
    """Takes notes of one game's events. Its moves are played only when somebody looks."""

    def __init__(self, started: Started) -> None:
        self.id = started.id
        self.started = started.started
        self.now = Moment(len(started.moves), started.status, time.monotonic())
        self._start = started
        self._moves = list(started.moves)
        self._times_ms = [0.0] * len(self._moves)
        self._info: list[MoveInfo | None] = [None] * len(self._moves)
        self._positions = Positions(started.game, self._moves)

    def move(self, moved: Moved) -> None:
        decision = moved.decision
        self._moves.append(f"{decision.who} {decision.move}")
        self._times_ms.append(1000 * decision.seconds)
        self._info.append(decision.info)
        self.now = Moment(len(self._moves), moved.status, time.monotonic())

    def end(self, ended: Ended) -> None:
        status = ended.status or _as_it_stands(self.now)
        outcome = Outcome(ended.result, ended.reason)
        self.now = Moment(self.now.moves, status, time.monotonic(), outcome)

    def seats(self, now: Moment) -> list[Seat]:
        """Both players, with Black before White, and their clocks as they stand at this instant."""
        status, outcome = _as_it_stands(now), now.outcome
        names, sides = (self._start.first, self._start.second), _sides(status)
        seats = []
        for name, who, clock in zip(names, sides, status.clocks, strict=True):
            colour = {"first": "black", "second": "white"}.get(who, who)
            flagged = bool(outcome and outcome.reason == "time" and outcome.winner != colour)
            to_move = not outcome and who == status.to_move
            seats.append(Seat(name, who, to_move, _run_out(clock) if flagged else clock, flagged))
        return sorted(seats, key=lambda seat: seat.who)

    def replay(self, now: Moment | None = None) -> Replay:
        """The game as far as it had got at that moment; by default, at this one."""
        now, start = now or self.now, self._start
        black, white = (seat.name for seat in self.seats(now))
        result, reason = now.outcome or (None, None)
        record = Record(
            id=self.id,
            opening=len(start.moves),
            started=self.started,
            game=start.game,
            first=start.first,
            second=start.second,
            black=black,
            white=white,
            moves=self._moves[: now.moves],
            times_ms=self._times_ms[: now.moves],
            info=self._info[: now.moves],
            result=result,
            reason=reason,
        )
        return Replay(record, self._positions)


def _sides(status: Status) -> tuple[str, str]:
    return status.first, opponent(status.first)


def _as_it_stands(now: Moment) -> Status:
    """The status, with the time since then taken off the clock that is running."""
    status = now.status
    if now.outcome:
        return status
    thought = time.monotonic() - now.since
    first, second = (
        _less(clock, thought) if who == status.to_move else clock
        for who, clock in zip(_sides(status), status.clocks, strict=True)
    )
    return Status(status.turn, status.to_move, status.first, (first, second))


def _run_out(clock: Reading) -> Reading:
    """Whichever limit was nearer, at zero."""
    limits = (left for left in (clock.main, clock.move) if left is not None)
    return _less(clock, min(limits, default=0))


def _less(clock: Reading, seconds: float) -> Reading:
    main, move = (left and max(0.0, left - seconds) for left in (clock.main, clock.move))
    return Reading(main, move)

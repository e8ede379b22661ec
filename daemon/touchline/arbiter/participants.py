"""Whoever takes a side in a game. The commonest kind, a bot, is in `bot.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf

import trio

from touchline.errors import BotFault
from touchline.games import Game, Outcome
from touchline.players.clock import Clock, Reading, TimeControl
from touchline.players.timekeeper import timekeeper
from touchline.store.record import OptionValue

from .events import Decision
from .spec import MARGIN


class Participant(ABC):
    """One side of one game, with its clock. The referee asks it for decisions."""

    def __init__(self, name: str, clock: Clock) -> None:
        self.name = name
        self.clock = clock
        self.version = ""
        self.options: dict[str, OptionValue] = {}
        self.fault: BotFault | None = None
        """Set if it has failed without being asked anything, as by dying."""
        self.on_fault: Callable[[Participant], None] = lambda participant: None
        self._time = timekeeper()
        self._running_since: float | None = None

    async def sit(self, game: Game) -> None:  # noqa: B027
        """Get ready for the game, off the clock. Raises BotFault, or another TouchlineError."""

    async def resume(self, game: Game) -> None:  # noqa: B027
        """Get ready for one more move of a game that it may have been asked about before."""

    def begin_turn(self, game: Game) -> None:  # noqa: B027
        """Hear that it is to move. `decide` follows as soon as the referee's task runs."""

    @abstractmethod
    async def decide(self, game: Game) -> Decision | None:
        """Play the next move on the game, and charge the clock. Raises BotFault.

        Returns None if the move was pushed to the referee instead.
        """

    async def hear(self, outcome: Outcome) -> None:  # noqa: B027
        """Be told the result."""

    def leave(self) -> None:  # noqa: B027
        """Give back whatever `sit` or `resume` took, however the game ended."""

    def read_clock(self) -> Reading:
        since = self._running_since
        return self.clock.read(0.0 if since is None else self._time.now() - since)

    def stop_clock(self) -> None:
        """Charge a decision that will never be made."""
        if self._running_since is not None:
            self.clock.charge(self._time.now() - self._running_since)
            self._running_since = None


class ClientParticipant(Participant):
    """A program or a person whose moves come by `Referee.push`. With no clock it has no limit."""

    def __init__(self, name: str, time: TimeControl, margin: float = MARGIN) -> None:
        super().__init__(name, Clock(time, untimed_move=inf))
        self._margin = margin
        self._deadline = inf
        self._woken = trio.Event()

    def begin_turn(self, game: Game) -> None:
        self.clock.begin((game.turn, game.to_move))
        self._running_since = self._time.now()
        self._deadline = self._running_since + self.clock.allowance + self._margin
        if self._deadline < inf:
            self._time.watch(self, self._deadline)

    async def decide(self, game: Game) -> None:
        self._woken = trio.Event()
        await self._woken.wait()
        if self._running_since is not None and self._arrival() >= self._deadline:
            raise BotFault(self.name, "time", f"{self.name} ran out of time")

    def play(self, game: Game, move: str, who: str) -> Decision:
        """Play a move that was pushed. Raises GameError, and then its clock runs on."""
        turn, move = game.turn, game.play(move, who)
        assert self._running_since is not None
        seconds, self._running_since = self._arrival() - self._running_since, None
        self.clock.charge(seconds)
        self.stop_clock()
        if game.turn != turn:
            self.clock.end_turn()
        return Decision(who, move, seconds)

    def stop_clock(self) -> None:
        super().stop_clock()
        self._deadline = inf
        self._time.unwatch(self)
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def _arrival(self) -> float:
        """When a move read now may have come: it is not charged for waiting on a busy daemon."""
        assert self._running_since is not None
        return self._time.earliest_arrival(self._running_since, self._time.now())


class ScriptedParticipant(Participant):
    """A function that chooses legal moves at once."""

    def __init__(self, name: str, choose: Callable[[Game], str]) -> None:
        super().__init__(name, Clock(TimeControl()))
        self._choose = choose

    async def decide(self, game: Game) -> Decision:
        who = game.to_move
        assert who
        return Decision(who, game.play(self._choose(game)))

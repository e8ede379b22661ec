"""The Bot class, which is all that a bot's author sees of the kit."""

import sys
from collections.abc import Callable
from random import Random
from typing import TypeVar

from touchline.games import Game

from .budget import Budget
from .conversation import Conversation, Decide
from .transport import claim_stdout, serve

Preparation = TypeVar("Preparation", bound=Callable[[], object])


class Bot:
    """A bot: give it a function with `@bot.move`, then call `bot.run()`.

    The kit keeps the game. A function may play and undo on it; what it leaves played is undone.
    """

    def __init__(self, name: str, version: str = "") -> None:
        self.name = name
        self.version = version
        self.random = Random()
        """Seeded by the referee for each game, so that `--seed` reproduces a match."""
        self._budget = Budget()
        self._move: Decide | None = None
        self._phases: dict[str, Decide] = {}
        self._start: list[Callable[[], object]] = []

    @property
    def seconds(self) -> float:
        """How long this move may still take, so that the clock lasts; 1 s a move without one."""
        return self._budget.seconds

    @property
    def timed(self) -> bool:
        """Whether the game has a time control. Without one, fixed work makes it reproducible."""
        return self._budget.timed

    def move(self, function: Decide) -> Decide:
        """Register the function that chooses each move on the board."""
        self._move = function
        return function

    def phase(self, *phases: str) -> Callable[[Decide], Decide]:
        """Register a function for phases off the board: in Edaraz `offer`, `choose`, `answer`.

        A bot with any of these may also `propose`. The others get the referee's defaults.
        """

        def register(function: Decide) -> Decide:
            self._phases |= dict.fromkeys(phases, function)
            return function

        return register

    def start(self, function: Preparation) -> Preparation:
        """Register slow preparation, which runs once before the handshake and off the clock."""
        self._start.append(function)
        return function

    def run(self, listen: str | None = None) -> None:
        """Serve on stdin, or on `[HOST:]PORT` if that is given here or as `--listen`."""
        if self._move is None:
            sys.exit(f"{self.name} has no move function: mark one with @bot.move")
        if "--listen" in sys.argv[1:]:
            listen = "".join(sys.argv[sys.argv.index("--listen") + 1 :][:1])
        if listen is None:
            claim_stdout()
        for prepare in self._start:
            prepare()
        all_phases = bool(self._phases)
        serve(
            Conversation(
                self.name, self.version, self._decide, self.random, self._budget, all_phases
            ),
            listen,
        )

    def _decide(self, game: Game) -> str:
        if function := self._phases.get(game.phase):
            return function(game)
        assert self._move
        return game.default_decision() or self._move(game)

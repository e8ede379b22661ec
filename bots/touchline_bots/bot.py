"""The Bot class, which is all that a bot's author sees of the kit."""

import sys
from collections.abc import Callable, Iterable
from random import Random
from typing import Any, TypeVar

from touchline.games import GAMES, Game

from .budget import Budget
from .conversation import Conversation, Decide, Script
from .transport import claim_stdout, is_piped, serve

Preparation = TypeVar("Preparation", bound=Callable[..., object])


class Bot:
    """A bot: give it a function with `@bot.move`, then call `bot.run()`.

    The kit keeps the game. A function may play and undo on it; what it leaves played is undone.
    """

    def __init__(self, name: str, version: str = "", *, games: str | Iterable[str] = GAMES) -> None:
        """`games` names the games that the bot plays; it refuses any other."""
        self._games = games.split() if isinstance(games, str) else list(games)
        if not self._games or not GAMES.keys() >= set(self._games):
            raise ValueError(f"games must be some of {', '.join(GAMES)}, not {self._games}")
        # A script that a referee runs may print before `run`. A module that is imported, for its
        # tests say, must leave stdout alone.
        maker = sys._getframe(1).f_globals
        if maker.get("__name__") == "__main__" and "__file__" in maker and is_piped():
            claim_stdout()
        self.name = name
        self.version = version
        self.random = Random()
        """Seeded by the referee for each game, so that `--seed` reproduces a match."""
        self._budget = Budget()
        self._move: Decide | None = None
        self._phases: dict[str, Decide] = {}
        self._start: list[Callable[[], object]] = []
        self._set_up: list[Callable[[Any], object]] = []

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
        if not phases or not all(isinstance(phase, str) for phase in phases):
            raise TypeError('name the phases, as in @bot.phase("offer")')
        known = sorted({phase for game in GAMES.values() for phase in game.phases})
        if unknown := [phase for phase in phases if phase not in known]:
            raise ValueError(f"there is no phase {unknown[0]!r}; choose from {', '.join(known)}")

        def register(function: Decide) -> Decide:
            self._phases |= dict.fromkeys(phases, function)
            return function

        return register

    def start(self, function: Preparation) -> Preparation:
        """Register slow preparation, which runs once before the handshake and off the clock."""
        self._start.append(function)
        return function

    def set_up(self, function: Preparation) -> Preparation:
        """Register preparation for a game, which gets the new game and runs off the clock.

        Each request that restarts the game calls it, so several do before the first move.
        """
        self._set_up.append(function)
        return function

    def run(self, listen: str | int | None = None) -> None:
        """Serve on stdin, or on `[HOST:]PORT` if that is given here or as `--listen`."""
        if self._move is None:
            sys.exit(f"{self.name} has no move function: mark one with @bot.move")
        words = [part for word in sys.argv[1:] for part in word.split("=", 1)]
        if "--listen" in words:
            listen = "".join(words[words.index("--listen") + 1 :][:1])
        claim_stdout()
        for prepare in self._start:
            prepare()
        script = Script(
            self.name, self.version, self._games, bool(self._phases), self._set_up, self._decide
        )
        serve(
            Conversation(script, self.random, self._budget), None if listen is None else str(listen)
        )

    def _decide(self, game: Game) -> str:
        if function := self._phases.get(game.phase):
            return function(game)
        assert self._move
        return game.default_decision() or self._move(game)

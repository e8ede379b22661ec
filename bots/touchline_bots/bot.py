"""The Bot class, which is all that a bot's author sees of the kit."""

import sys
from collections.abc import Callable, Iterable
from itertools import chain
from random import Random
from typing import Any, TypeVar

from touchline.games import GAMES, Game
from touchline.games.registry import BUILT_IN

from .budget import Budget
from .conversation import Conversation, Decide, Script
from .option import Option, Value
from .policy import Policy, follow, prepare_arrays
from .transport import claim_stdout, is_piped, serve

Preparation = TypeVar("Preparation", bound=Callable[..., object])


class Bot:
    """A bot: give it a function with `@bot.move`, then call `bot.run()`.

    The kit keeps the game. A function may play and undo on it; what it leaves played is undone.
    """

    def __init__(
        self, name: str, version: str = "", *, games: str | Iterable[str] | None = None
    ) -> None:
        """`games` names the games that the bot plays; by default, all that are installed."""
        self._games = None if games is None else _known_games(games)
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
        self._options: dict[str, Option[Any]] = {}
        self._info: dict[str, object] = {}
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

    def option(
        self, name: str, default: Value, *, min: float | None = None, max: float | None = None
    ) -> Option[Value]:
        """Declare an option of its default's type: `depth = bot.option("depth", 3, min=1, max=9)`.

        Users set it with `--option` or in a league file, and `depth.value` is what they set.
        """
        if name in self._options:
            raise ValueError(f"the option {name} is declared twice")
        option = self._options[name] = Option(name, default, min, max)
        return option

    def info(
        self,
        *,
        win: float | None = None,
        lead: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        pv: Iterable[str] | None = None,
        comment: str | None = None,
    ) -> None:
        """Say what the bot thinks of the move that it is choosing. A later call adds or replaces.

        `win` is its own chance, from 0 to 1, and `lead` its own lead in the count. `pv` is the line
        that it expects, starting with this move.
        """
        # Whatever is given, numpy's numbers included, becomes something that can be sent.
        line = pv.split() if isinstance(pv, str) else pv
        given = {
            "win": None if win is None else float(win),
            "lead": None if lead is None else float(lead),
            "depth": None if depth is None else _as_count(depth),
            "nodes": None if nodes is None else _as_count(nodes),
            "pv": None if line is None else [_as_text(move) for move in line],
            "comment": None if comment is None else _as_text(comment),
        }
        self._info |= {key: value for key, value in given.items() if value is not None}

    def move(self, function: Decide) -> Decide:
        """Register the function that chooses each move on the board."""
        self._move = function
        return function

    def policy(self, function: Policy) -> Policy:
        """In place of `move`, register a function from an observation of `envs` to an action."""
        self.set_up(prepare_arrays)
        self.move(lambda game: follow(function, game))
        return function

    def phase(self, *phases: str) -> Callable[[Decide], Decide]:
        """Register a function for phases off the board: in Edaraz `offer`, `choose`, `answer`.

        A bot with any of these may also `propose`. A phase without one gets the referee's default.
        """
        if not phases or not all(isinstance(phase, str) for phase in phases):
            raise TypeError('name the phases, as in @bot.phase("offer")')
        for phase in phases:
            _check_phase(phase)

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
            name=self.name,
            version=self.version,
            games=self._games,
            all_phases=bool(self._phases),
            options=self._options,
            info=self._info,
            set_up=self._set_up,
            decide=self._decide,
        )
        serve(
            Conversation(script, self.random, self._budget), None if listen is None else str(listen)
        )

    def _decide(self, game: Game) -> str:
        if function := self._phases.get(game.phase):
            return function(game)
        assert self._move
        return game.default_decision() or self._move(game)


def _as_count(number: int) -> int:
    return max(0, min(int(number), 2**63 - 1))


def _as_text(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def _known_games(games: str | Iterable[str]) -> list[str]:
    names = games.split() if isinstance(games, str) else list(games)
    if not names or not all(name in BUILT_IN or name in GAMES for name in names):
        causes = [cause for name, cause in GAMES.problems().items() if name in names]
        raise ValueError(
            "; ".join(causes) or f"games must be some of {', '.join(GAMES)}, not {names}"
        )
    return names


def _check_phase(phase: str) -> None:
    # Ours come first, so that a bot for them need not wait for other packages' games to load.
    if not any(phase in GAMES[name].phases for name in chain(BUILT_IN, GAMES)):
        known = sorted({phase for game in GAMES.values() for phase in game.phases})
        raise ValueError(f"there is no phase {phase!r}; choose from {', '.join(known)}")

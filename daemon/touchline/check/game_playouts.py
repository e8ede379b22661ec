"""The playout suite: random games under many options, with each position held to the promises."""

import json
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import touchline
from touchline.games import BadOption, Game, for_match, new_game, parse_description
from touchline.games.errors import quote
from touchline.games.options import Rules

from . import game_promises as promises
from .game_promises import Breach, expect, expect_same, snapshot

MOVES = 300
"""For each set of options, games are started until this many moves have been played."""

_SHORT_GAME = 10  # A shorter game counts as this many moves: it soon shows nothing new.
_CPU_SECONDS = 30
_MOVES_IN_A_TURN = 1000
_TRIED_MOVES = 6
_FIRST_POSITIONS = 4
_SAMPLED_SHARE = 0.15
_TOUCHLINE = Path(touchline.__file__).parent


class BrokenPromise(Exception):
    """A promise, the game and moves that break it, and how they do."""

    def __init__(self, promise: str, description: str, moves: list[str], cause: str) -> None:
        super().__init__(promise, description, moves, cause)
        self.promise, self.description, self.moves, self.cause = promise, description, moves, cause


class Kept(NamedTuple):
    """The games under one set of options, which kept every promise."""

    description: str
    games: int
    moves: int


def check_game(description: str, moves: int = MOVES, seed: int = 0) -> Iterator[Kept]:
    """Play under many options, or only the ones described. Raises BrokenPromise, or GameError."""
    name, given = parse_description(description)
    with _promise("a game can be set up", description, [], allowed=BadOption if given else ()):
        descriptions = [for_match(description)] if given else _descriptions(new_game(name))
    for described in descriptions:
        playouts, games, played = _Playouts(described, Random(f"{seed} {described}")), 0, 0
        while max(played, games * _SHORT_GAME) < moves:
            # A wish may end a game early, so every other game does without.
            played += playouts.play_a_game(wishful=games % 2 == 1)
            games += 1
        yield Kept(described, games, played)
    playouts.replay_in_another_process()


def _descriptions(game: Game) -> list[str]:
    """Small boards come first, so that the first broken promise has a short game behind it."""
    sizes = game.choices.get("size")
    boards: list[Rules] = [{"size": size} for size in sizes[:3]] if sizes else [{}]
    changes: list[Rules] = [{"limit": 5}, *(variation.options for variation in game.variations)]
    for key, choices in game.choices.items():
        if key not in ("size", "limit"):
            values = choices if isinstance(choices, tuple) else (choices[0], choices[-1])
            changes += [{key: value} for value in values]
    descriptions = []
    for options in [*boards, *({**boards[-1], **change} for change in changes), {}]:
        with suppress(BadOption):  # A value may be out of range on a small board.
            descriptions.append(for_match(game.name, **options))
    return list(dict.fromkeys(descriptions))


class _Playouts:
    """Random games under one set of options."""

    def __init__(self, description: str, random: Random) -> None:
        self._description = description
        self._random = random
        self._moves: list[str] = []
        self._seen: list[dict[str, Any]] = []
        self._ever_legal: dict[str, None] = {}

    def play_a_game(self, *, wishful: bool) -> int:
        """Play to the end and take it all back. Returns the number of moves."""
        self._moves, self._seen = [], []
        with self._promise("a game can be set up"):
            game = new_game(self._description)
        wishes = [variation.wish for variation in game.variations if wishful and variation.wish]
        turn_began = 0
        while move := self._examine(game, wishes):
            turn = game.turn
            self._moves.append(move)
            with self._promise("a legal move can be played, and turns come to an end"):
                game.play(move)
                turn_began = turn_began if game.turn == turn else len(self._moves)
                in_turn = len(self._moves) - turn_began
                expect(in_turn < _MOVES_IN_A_TURN, f"{in_turn} moves passed without end_turn()")
                limit = int(game.rules["limit"])
                expect(not limit or game.turn < limit or game.outcome, "it goes on past its limit")
        with self._promise("undo() takes a whole game back"):
            for undone, before in enumerate(reversed(self._seen[:-1]), 1):
                game.undo()
                expect_same(game, before, f"after {undone} undos")
        return len(self._moves)

    def replay_in_another_process(self) -> None:
        """The order of a set of strings differs between processes, and would spoil `--seed`."""
        with self._promise("the same moves give the same states in every process"):
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=json.dumps([self._description, self._moves]),
                env={**os.environ, "PYTHONHASHSEED": "random"},
                capture_output=True,
                text=True,
            )
            cause = done.stderr.strip().rpartition("\n")[2]
            expect(done.returncode == 0, f"another process fails with {cause}")
            game = new_game(self._description)
            for line, move in zip(done.stdout.splitlines(), [*self._moves, None], strict=True):
                expect_same(game, json.loads(line), f"after {len(game.moves)} moves")
                if move:
                    game.play(move)

    def _examine(self, game: Game, wishes: list[str]) -> str | None:
        """Hold a position to the promises, and choose a move from it."""
        random = self._random
        for promise in promises.QUICK:
            self._hold(promise, game)
        self._seen.append(snapshot(game))
        legal = self._seen[-1]["legal"]
        self._ever_legal |= dict.fromkeys(legal)
        tried = random.sample(legal, min(len(legal), _TRIED_MOVES))
        if len(self._moves) < _FIRST_POSITIONS or not legal or random.random() < _SAMPLED_SHARE:
            unlisted = sorted(self._ever_legal.keys() - legal)
            unlisted = random.sample(unlisted, min(len(unlisted), _TRIED_MOVES))
            self._hold(promises.other_moves_are_refused, game, [*unlisted, *wishes])
            self._hold(promises.listed_moves_are_played, game, tried)
            for promise in promises.SLOW:
                self._hold(promise, game)
            with self._promise("a variation's wish is a move"):
                tried[:0] = [w for w in wishes if random.random() < 0.2 and game.is_legal(w)]
        self._hold(promises.listed_moves_are_played, game, tried[:1])
        return tried[0] if tried else None

    def _hold(self, promise: Callable[..., None], *arguments: object) -> None:
        with self._promise(str(promise.__doc__)):
            promise(*arguments)

    def _promise(self, words: str) -> AbstractContextManager[None]:
        return _promise(words, self._description, self._moves)


@contextmanager
def _promise(
    words: str,
    description: str,
    moves: list[str],
    allowed: type[Exception] | tuple[()] = (),
) -> Iterator[None]:
    """Whatever goes wrong in the block, an endless loop included, breaks this promise."""

    def give_up(*_: object) -> None:
        raise TimeoutError(f"still running after {_CPU_SECONDS} s")

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        with redirect_stdout(StringIO()) as stdout:
            yield
    except allowed:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, Breach) else _locate(error)
        raise BrokenPromise(words, description, moves, cause) from error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    if printed := stdout.getvalue():
        promise = "a game prints nothing on stdout, which carries the protocol under `serve`"
        raise BrokenPromise(promise, description, moves, f"it printed {quote(printed)}")


def _locate(error: Exception) -> str:
    """The error, and the last line of the game's own code that led to it."""
    ours = (str(_TOUCHLINE), str(Path(os.__file__).parent / "contextlib"), json.__path__[0])
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(ours)
    ]
    place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def _print_states() -> None:
    """The other process of `replay_in_another_process`."""
    states, sys.stdout = sys.stdout, sys.stderr
    description, moves = json.load(sys.stdin)
    game = new_game(description)
    print(json.dumps(snapshot(game)), file=states)
    for move in moves:
        game.play(move)
        print(json.dumps(snapshot(game)), file=states)


if __name__ == "__main__":
    _print_states()

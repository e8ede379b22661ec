"""Working out a position's state or picture without stalling everybody else."""

from collections.abc import Callable, Coroutine
from time import thread_time
from typing import Any, TypeVar

import trio

from touchline.games import Game

T = TypeVar("T")

_QUICK_SECONDS = 0.002
_FADING = 0.8  # How much of a slow run is still remembered after the next run.


class Views:
    """Runs a view of a game on the event loop if it is known to be quick, or else in a thread.

    The same view takes microseconds for one position and a good part of a second for another,
    and a thread costs more than most. So each kind of position starts in the thread, and moves to
    the loop once it has been measured as quick.
    """

    def __init__(self) -> None:
        self._seconds: dict[object, float] = {}
        # Two queues, so that a view which may well be quick never waits behind the slow ones.
        self._slow, self._untried = trio.CapacityLimiter(1), trio.CapacityLimiter(1)

    def take(self, view: Callable[[Game], T], game: Game) -> T | Coroutine[Any, Any, T]:
        kind = view, game.name, game.rules.get("size"), len(game.history).bit_length()
        if self._seconds.get(kind, _QUICK_SECONDS) < _QUICK_SECONDS:
            return self._measure(kind, view, game)
        return self._take_aside(kind, view, game.copy())

    async def _take_aside(self, kind: object, view: Callable[[Game], T], game: Game) -> T:
        limiter = self._slow if kind in self._seconds else self._untried
        return await trio.to_thread.run_sync(self._measure, kind, view, game, limiter=limiter)

    def _measure(self, kind: object, view: Callable[[Game], T], game: Game) -> T:
        began = thread_time()
        result = view(game)
        self._seconds[kind] = max(thread_time() - began, self._seconds.get(kind, 0) * _FADING)
        return result

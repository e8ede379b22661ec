"""A match that a client runs in the background."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import trio
from msgspec.structs import replace

from touchline.arbiter.events import Ended, Event
from touchline.arbiter.play import Played
from touchline.errors import TouchlineError, UserError
from touchline.league.config.settings import League
from touchline.league.runner import Run
from touchline.nurseries import background
from touchline.store.record import Record
from touchline_protocol.messages import Failure

from .daemon import Daemon


class Match:
    """Runs a league of two bots for a client, and keeps its games in the daemon's archive.

    It counts as one of the daemon's tables until `close`, and its records count as stored moves.
    """

    def __init__(self, league: League, daemon: Daemon) -> None:
        daemon.tables.take()
        self.error: TouchlineError | Failure | None = None
        self.begun = trio.Event()
        """Set once the bots have passed their check, or the match has failed."""
        self.done = trio.Event()
        self._league = league
        self._daemon = daemon
        self._scope = trio.CancelScope()
        self._winners: Counter[str | None] = Counter()
        self._verdict: str | None = None
        self._moves = 0
        # By a game's number in the match: its id in the archive, and on the page.
        self._ids: dict[int, int] = defaultdict(daemon.archive.new_id)
        self._stored: set[int] = set()
        self._untold: dict[int, list[Event]] = defaultdict(list)  # By game in progress.
        self._watcher: Callable[[Event], None] | None = None

    @property
    def is_live(self) -> bool:
        return not self.done.is_set()

    @property
    def played(self) -> int:
        return len(self._stored)

    def status(self) -> dict[str, Any]:
        status = {
            "done": self.done.is_set(),
            "played": self.played,
            "wins": {name: self._winners[name] for name in self._league.names},
            "draws": self._winners[None],
        }
        return status | ({"verdict": self._verdict} if self._league.sprt else {})

    async def record(self, number: int) -> Record | None:
        if number not in self._stored:
            return None
        return replace(await self._daemon.archive.get(self._ids[number]), id=number)

    def watch(self, watcher: Callable[[Event], None]) -> None:
        """Tell of the games from now on, and of the game in progress from its start."""
        self._watcher = watcher
        self._tell()

    def stop(self) -> None:
        """End the match now. The game in progress is not counted."""
        self._scope.cancel()

    def close(self) -> None:
        self._daemon.tables.give()
        self._daemon.moves.give(self._moves)
        self._daemon.archive.release(self._ids[number] for number in sorted(self._stored))

    async def play(self) -> None:
        try:
            with self._scope:
                run = Run(self._league, None, self._daemon.lobby)
                run.keep, run.emit = partial(self._keep, run), self._emit
                async with background() as nursery:
                    nursery.start_soon(self._await_beginning, run)
                    await run.play()
        except TouchlineError as error:
            _, *causes = error.lines  # A reply has one cause, where a league's refusal lists all.
            self.error = UserError(causes[0]) if causes else error
        finally:
            while self._untold:
                self._emit(Ended(next(iter(self._untold)), "Void", "aborted"))
            self.begun.set()
            self.done.set()

    async def _await_beginning(self, run: Run) -> None:
        await run.begun.wait()
        self.begun.set()

    async def _keep(self, run: Run, played: Played) -> None:
        record = played.record
        if self.error:
            return
        try:
            self._daemon.moves.take(len(record.moves))
        except Failure as failure:
            self.error = failure
            self.stop()
            return
        self._moves += len(record.moves)
        await self._daemon.archive.add(replace(record, id=self._ids[record.id]))
        self._stored.add(record.id)
        self._winners[record.winner] += 1
        self._verdict = run.trial.verdict if run.trial else None

    def _emit(self, event: Event) -> None:
        if self._daemon.emit:
            self._daemon.emit(replace(event, id=self._ids[event.id]))
        self._untold[event.id].append(event)
        self._tell()

    def _tell(self) -> None:
        """A game begins while the last one is being stored, but the watcher hears one at a time."""
        for number, untold in list(self._untold.items()):
            has_ended = bool(untold) and isinstance(untold[-1], Ended)
            if self._watcher:
                for event in untold:
                    self._watcher(event)
                untold.clear()
            if not has_ended:
                return
            del self._untold[number]

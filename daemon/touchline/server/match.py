"""A match that a client runs in the background."""

from collections import defaultdict
from typing import Any

import trio
from msgspec.structs import replace

from touchline.arbiter.events import Ended, Event
from touchline.errors import TouchlineError
from touchline.league.config.settings import League
from touchline.league.runner import Run
from touchline.nurseries import background
from touchline.store.database import Store
from touchline.store.record import Record
from touchline_protocol.messages import Failure

from .daemon import Daemon


class Match:
    def __init__(self, league: League, daemon: Daemon) -> None:
        self.records: dict[int, Record] = {}
        self.moves = 0
        self.error: TouchlineError | Failure | None = None
        self.begun = trio.Event()
        """Set once the bots have passed their check, or the match has failed."""
        self.done = trio.Event()
        self._league = league
        self._daemon = daemon
        self._scope = trio.CancelScope()
        self._verdict: str | None = None
        self._public_ids: dict[int, int] = defaultdict(lambda: next(daemon.game_ids))

    def stop(self) -> None:
        """End the match now. The game in progress is not counted."""
        self._scope.cancel()

    def status(self) -> dict[str, Any]:
        winners = [record.winner for record in self.records.values()]
        status = {
            "done": self.done.is_set(),
            "played": len(winners),
            "wins": {name: winners.count(name) for name in self._league.names},
            "draws": winners.count(None),
        }
        return status | ({"verdict": self._verdict} if self._league.sprt else {})

    async def play(self) -> None:
        try:
            with self._scope, Store.temporary() as store:
                run = Run(self._league, store, self._daemon.lobby)
                run.announce = lambda record: trio.from_thread.run(self._keep, record, run)
                run.emit = self._emit if self._daemon.onlooker else None
                async with background() as nursery:
                    nursery.start_soon(self._await_beginning, run)
                    await run.play()
        except TouchlineError as error:
            self.error = error
        finally:
            for id in list(self._public_ids):
                self._emit(Ended(id, "Void", "aborted"))
            self.begun.set()
            self.done.set()

    async def _await_beginning(self, run: Run) -> None:
        await run.begun.wait()
        self.begun.set()

    async def _keep(self, record: Record, run: Run) -> None:
        try:
            self._daemon.moves.take(len(record.moves))
        except Failure as failure:
            self.error = failure
            self.stop()
            return
        self.moves += len(record.moves)
        self.records[record.id] = record
        self._verdict = run.tally.trial.verdict if run.tally.trial else None
        if self._daemon.onlooker:
            await self._daemon.onlooker.archive(replace(record, id=self._public_ids[record.id]))

    def _emit(self, event: Event) -> None:
        assert self._daemon.onlooker
        self._daemon.onlooker.emit(replace(event, id=self._public_ids[event.id]))
        if isinstance(event, Ended):
            del self._public_ids[event.id]

"""Games in worker processes, whose clocks neither the store, the display nor each other hold up."""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from math import inf
from typing import Any

import trio

from touchline.arbiter.events import Emit, Event
from touchline.arbiter.play import Checked, Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, RefereeError, TouchlineError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.processes import warden
from touchline.processes.cores import CAN_PIN, usable_cores
from touchline.processes.failures import CannotStart
from touchline.processes.process import Process
from touchline.processes.program import Program

from . import worker as worker_program
from .message_pipe import MessagePipe

SILENT_BEATS = 10
"""A worker that misses so many beats in a row is given up."""

_BEATS_TO_START = 10  # More, for its imports on a busy machine.
_LEAVING_SECONDS = 3.0
_TITLE = "touchline.league.workers"  # An argument that is only there to be seen in `ps`.


class _Worker:
    """One worker process, and the calls that wait for its answers."""

    def __init__(self, process: Process, core: int | None) -> None:
        self.process = process
        self.core = core
        self.alive = True
        self._pipe = MessagePipe(process.channel)
        self._tickets = count()
        self._replies: dict[int, trio.MemorySendChannel[Any]] = {}
        self._wards: set[bytes] = set()
        self._missed = -_BEATS_TO_START
        self._retiring = False

    @property
    def load(self) -> int:
        return len(self._replies)

    async def run(self) -> None:
        """Hand out its answers until it has ended, and then fail the calls that still wait."""
        async with background() as nursery:
            nursery.start_soon(self._pipe.deliver)
            nursery.start_soon(self._give_up_if_silent)
            while batch := await self._pipe.incoming():
                self._missed = 0
                for ticket, message in batch:
                    self._hear(ticket, message)
            self.alive = False
            self.process.channel.close()
            await self.process.ended.wait()
        if self.process.has_failed:
            for ward in self._wards:  # Its warden may have been killed along with it.
                warden.end(ward)
        last_words = "".join(f": {line}" for line in self.process.stderr().last_lines(1, 400))
        for replies in self._replies.values():
            replies.send_nowait(Aborted(f"a worker process {self.process.fate}{last_words}"))

    async def call(self, task: object, emit: Emit | None) -> Any:
        ticket = next(self._tickets)
        self._replies[ticket], replies = trio.open_memory_channel[Any](inf)
        self._pipe.post((ticket, task, emit is not None))
        try:
            while isinstance(message := await replies.receive(), Event):
                assert emit
                emit(message)
        finally:
            del self._replies[ticket]
            if self._retiring:
                self.retire()
        if isinstance(message, TouchlineError):
            raise message
        return message

    def retire(self) -> None:
        """Hang up once its calls are answered, on which it sees its bots out."""
        self._retiring = True
        if not self._replies:
            self.process.channel.close()

    def _hear(self, ticket: int | None, message: Any) -> None:
        if ticket in self._replies:
            self._replies[ticket].send_nowait(message)
        elif ticket is None and message:
            ward, is_guarded = message
            (self._wards.add if is_guarded else self._wards.discard)(ward)

    async def _give_up_if_silent(self) -> None:
        # Beats are counted, and not seconds, so a freeze of this process counts against nobody.
        while self._missed < SILENT_BEATS:
            await trio.sleep(worker_program.BEAT_SECONDS)
            self._missed += 1
        logger().warning("a worker process does not respond, so it is ended", pid=self.process.pid)
        self.process.fate = "did not respond"
        self.process.kill()


class Workers:
    """A team of worker processes. Each is started when first needed, and replaced if lost."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._size = self._games_each = 0
        self._team: list[_Worker] = []
        self._running: set[_Worker] = set()
        self._hiring = trio.Lock()

    def resize(self, size: int, games_each: int) -> None:
        if (size, games_each) != (self._size, self._games_each):
            self._size, self._games_each = size, games_each
            while self._team:
                self._team.pop().retire()

    async def check(self, bot: Entrant, terms: Terms) -> Checked:
        checked: Checked = await (await self._least_busy()).call((bot, terms), None)
        return checked

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        played: Played = await (await self._least_busy()).call(spec, emit)
        return played

    async def dismiss(self) -> None:
        processes = [worker.process for worker in self._running]
        for process in processes:
            process.channel.close()
        with trio.move_on_after(_LEAVING_SECONDS, shield=True):
            for process in processes:
                await process.ended.wait()

    async def _least_busy(self) -> _Worker:
        async with self._hiring:
            self._team = [worker for worker in self._team if worker.alive]
            if len(self._team) < max(1, self._size) and all(each.load for each in self._team):
                hired = await self._hire()
                self._team.append(hired)
                return hired
            return min(self._team, key=lambda worker: worker.load)

    def _free_core(self) -> int | None:
        """A home for a new worker, if the team is to fill every core. Else Linux chooses better."""
        if not CAN_PIN or self._size != len(usable_cores()):
            return None
        return min(set(usable_cores()) - {worker.core for worker in self._team})

    async def _hire(self) -> _Worker:
        core = self._free_core()
        arguments = *map(json.dumps, (self._games_each, core)), _TITLE
        argv = (sys.executable, "-P", "-m", worker_program.__name__, *arguments)
        try:
            worker = _Worker(await Process.start(Program("a worker", argv), self._nursery), core)
        except CannotStart as error:  # Which a run would take for a bot's failure.
            raise RefereeError(str(error)) from None

        async def employ() -> None:
            await worker.run()
            self._running.remove(worker)

        self._running.add(worker)
        self._nursery.start_soon(employ)
        return worker


@asynccontextmanager
async def open_workers() -> AsyncIterator[Workers]:
    async with background() as nursery:
        workers = Workers(nursery)
        try:
            yield workers
        finally:
            await workers.dismiss()

"""Games in worker processes, whose clocks neither the store, the display nor each other hold up.

A worker is this module, run as a program. It is our own child, so the two exchange pickles.
"""

import gc
import pickle
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from math import inf
from typing import Any

import trio

from touchline.arbiter.events import Emit, Event
from touchline.arbiter.play import Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, TouchlineError
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.pool import open_pool
from touchline.processes.channel import Channel, PipeChannel
from touchline.processes.process import Process
from touchline.processes.program import Program

from .local import LocalExecutor, idle_bots

_EVENT_BATCH_SECONDS = 0.05
_LEAVING_SECONDS = 3.0


class MessagePipe:
    """Messages over a channel, sent in batches. Posting one never blocks."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._inbox = b""
        self._outbox: list[object] = []
        self._due = trio.CancelScope()

    def post(self, message: object, within: float = 0.0) -> None:
        self._outbox.append(message)
        if not within or self._due.deadline == inf:
            self._due.deadline = trio.current_time() + within

    async def deliver(self) -> None:
        while True:
            with self._due:
                await trio.sleep_forever()
            self._due = trio.CancelScope()
            batch, self._outbox = pickle.dumps(self._outbox), []
            with suppress(OSError):  # `incoming` reports the other end's death.
                await self._channel.send(len(batch).to_bytes(4) + batch)

    async def incoming(self) -> list[Any]:
        """The next batch, or an empty one once the other end is gone."""
        try:
            size = int.from_bytes(await self._take(4))
            return list(pickle.loads(await self._take(size)))
        except EOFError:
            return []

    async def _take(self, size: int) -> bytes:
        while len(self._inbox) < size:
            if not (data := await self._channel.receive()):
                raise EOFError
            self._inbox += data
        taken, self._inbox = self._inbox[:size], self._inbox[size:]
        return taken


class _Worker:
    """The referee's end."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._post = MessagePipe(process.channel)
        self._tickets = count()
        self._replies: dict[int, trio.MemorySendChannel[Any]] = {}
        self.alive = True

    async def run(self) -> None:
        async with background() as nursery:
            nursery.start_soon(self._post.deliver)
            while batch := await self._post.incoming():
                for ticket, message in batch:
                    if ticket in self._replies:
                        self._replies[ticket].send_nowait(message)
        self.alive = False
        self.process.channel.close()
        await self.process.ended.wait()
        last_words = "".join(f": {line}" for line in self.process.stderr().last_lines(1, 400))
        for replies in self._replies.values():
            replies.send_nowait(Aborted(f"a worker process {self.process.fate}{last_words}"))

    async def call(self, task: object, emit: Emit | None) -> Any:
        ticket = next(self._tickets)
        self._replies[ticket], replies = trio.open_memory_channel[Any](inf)
        self._post.post((ticket, task, emit is not None))
        try:
            while isinstance(message := await replies.receive(), Event):
                assert emit
                emit(message)
        finally:
            del self._replies[ticket]
        if isinstance(message, TouchlineError):
            raise message
        return message


class Workers:
    def __init__(self, nursery: trio.Nursery, size: int, games_each: int) -> None:
        self._nursery = nursery
        self._program = Program(
            "a worker", argv=(sys.executable, "-P", "-m", __name__, str(games_each))
        )
        self._workers: list[_Worker | None] = [None] * size
        self._loads = [0] * size
        self._hiring = trio.Lock()

    async def check(self, bot: Entrant, terms: Terms) -> frozenset[str]:
        return frozenset(await self._call((bot, terms), None))

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        played: Played = await self._call(spec, emit)
        return played

    async def dismiss(self) -> None:
        """Hang up, on which each worker sees its bots out."""
        processes = [worker.process for worker in self._workers if worker]
        for process in processes:
            process.channel.close()
        with trio.move_on_after(_LEAVING_SECONDS, shield=True):
            for process in processes:
                await process.ended.wait()

    async def _call(self, task: object, emit: Emit | None) -> Any:
        index = self._loads.index(min(self._loads))
        self._loads[index] += 1
        try:
            async with self._hiring:
                if not ((worker := self._workers[index]) and worker.alive):
                    worker = _Worker(await Process.start(self._program, self._nursery))
                    self._workers[index] = worker
                    self._nursery.start_soon(worker.run)
            return await worker.call(task, emit)
        finally:
            self._loads[index] -= 1


@asynccontextmanager
async def open_workers(size: int, games_each: int) -> AsyncIterator[Workers]:
    async with background() as nursery:
        workers = Workers(nursery, size, games_each)
        try:
            yield workers
        finally:
            await workers.dismiss()


async def _work(games_at_once: int) -> None:
    """The worker's end."""
    post = MessagePipe(PipeChannel(0, 1))

    async def carry_out(ticket: int, task: Any, watched: bool) -> None:
        def emit(event: Event) -> None:
            post.post((ticket, event), _EVENT_BATCH_SECONDS)

        try:
            if isinstance(task, GameSpec):
                post.post((ticket, await here.play(task, emit if watched else None)))
            else:
                post.post((ticket, await here.check(*task)))
        except TouchlineError as blame:
            post.post((ticket, blame))

    async with open_pool(keep=idle_bots(games_at_once)) as pool, background() as nursery:
        here = LocalExecutor(pool)
        nursery.start_soon(post.deliver)
        while batch := await post.incoming():
            for order in batch:
                nursery.start_soon(carry_out, *order)


if __name__ == "__main__":
    gc.freeze()  # Or a search of the modules for garbage would hold up the clocks.
    trio.run(_work, int(sys.argv[1]))

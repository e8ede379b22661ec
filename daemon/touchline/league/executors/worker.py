"""A worker process, which is this module run as a program. `workers` is the referee's end.

It is sent `(ticket, task, watched)`, where a task is a game or a bot to check. It answers with
`(ticket, message)`: events if the game is watched, and then the result or the error. Without a
ticket, it tells of each change to its warden's wards, and that it is still alive.
"""

import gc
import json
import sys
from typing import Any

import trio

from touchline.arbiter.events import Event
from touchline.arbiter.spec import GameSpec
from touchline.errors import TouchlineError
from touchline.nurseries import background
from touchline.players.pool import open_pool
from touchline.players.timekeeper import timekeeper
from touchline.processes import warden
from touchline.processes.channel import PipeChannel
from touchline.processes.cores import HomeCore

from .local import LocalExecutor, idle_bots
from .message_pipe import MessagePipe

BEAT_SECONDS = 1.0

_EVENT_BATCH_SECONDS = 0.05
_SLICE_SECONDS = 0.004  # Longer than the referee's, since no client waits for a worker.


async def _work(games_at_once: int, core: int | None) -> None:
    timekeeper().slice = _SLICE_SECONDS
    timekeeper().home = None if core is None else HomeCore(core)
    pipe = MessagePipe(PipeChannel(0, 1))
    warden.on_change = lambda ward, guarded: pipe.post((None, (ward, guarded)))

    async def carry_out(ticket: int, task: Any, watched: bool) -> None:
        def emit(event: Event) -> None:
            pipe.post((ticket, event), _EVENT_BATCH_SECONDS)

        try:
            if isinstance(task, GameSpec):
                pipe.post((ticket, await here.play(task, emit if watched else None)))
            else:
                pipe.post((ticket, await here.check(*task)))
        except TouchlineError as error:
            pipe.post((ticket, error))

    async def beat() -> None:
        while True:
            pipe.post((None, None))
            await trio.sleep(BEAT_SECONDS)

    async with open_pool(keep=idle_bots(games_at_once)) as pool, background() as nursery:
        here = LocalExecutor(pool)
        nursery.start_soon(pipe.deliver)
        nursery.start_soon(beat)
        while batch := await pipe.incoming():
            for order in batch:
                nursery.start_soon(carry_out, *order)


if __name__ == "__main__":
    gc.freeze()  # Or a search of the modules for garbage would hold up the clocks.
    trio.run(_work, *map(json.loads, sys.argv[1:3]))

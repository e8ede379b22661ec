"""Games on a Dask cluster: what runs on a worker.

Dask's tasks are plain calls in threads. They share one trio loop, in a thread of its own, so that
bots stay running from one game to the next.
"""

import socket
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from queue import SimpleQueue
from typing import Any

import trio

from touchline.arbiter.play import Played, check_bot, play_game
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, TouchlineError, UserError
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool, open_pool

_LOOK_EVERY = 0.5
_IDLE_SECONDS = 3.0  # A referee that was killed cannot say that it has finished.


class _Run:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.checked: set[str] = set()
        self.tasks: set[trio.CancelScope] = set()


async def check(run: _Run, bot: Entrant, terms: Terms) -> frozenset[str]:
    commands = await check_bot(bot, terms, run.pool)
    run.checked.add(bot.name)
    return commands


async def play(run: _Run, spec: GameSpec) -> Played:
    # On a worker that joined late, a missing bot is still an error and not a loss.
    for bot in (spec.first, spec.second):
        if bot.name not in run.checked:
            await check(run, bot, spec.terms)
    return await play_game(spec, run.pool)


class _Loop:
    def __init__(self, pool: Pool) -> None:
        self.token = trio.lowlevel.current_trio_token()
        self._pool = pool
        self._runs: dict[str, _Run] = defaultdict(lambda: _Run(pool))
        self._tidying = trio.CancelScope()

    async def carry_out(
        self, run_id: str, task_state: Any, function: Callable[..., Awaitable[Any]], *args: object
    ) -> object:
        async def stop_when_unwanted() -> None:
            # Dask marks the tasks of a referee that was killed, but lets them run.
            while task_state.state != "cancelled":  # noqa: ASYNC110 - set in Dask's thread
                await trio.sleep(_LOOK_EVERY)
            task.cancel()

        run = self._runs[run_id]
        async with background() as nursery:
            run.tasks.add(task := nursery.cancel_scope)
            nursery.start_soon(stop_when_unwanted)
            try:
                return await function(run, *args)
            except UserError as error:
                return UserError(f"on worker {socket.gethostname()}: {error}")
            except TouchlineError as blame:
                return blame
            finally:
                run.tasks.remove(task)
                self._tidying.deadline = trio.current_time() + _IDLE_SECONDS
        return Aborted("the run was stopped")

    def dismiss(self, run_id: str) -> None:
        for task in self._runs[run_id].tasks:
            task.cancel()
        del self._runs[run_id]
        self._tidying.cancel()

    async def tidy(self) -> None:
        while True:
            with self._tidying:
                await trio.sleep_forever()
            self._tidying = trio.CancelScope()
            await self._pool.dismiss_idle()


_starting = threading.Lock()
_loops: list[_Loop] = []


def _loop() -> _Loop:
    async def main() -> None:
        async with open_pool(keep=256) as pool:
            loop = _Loop(pool)
            started.put(loop)
            await loop.tidy()

    with _starting:
        if not _loops:
            started: SimpleQueue[_Loop] = SimpleQueue()
            threading.Thread(target=trio.run, args=[main], daemon=True).start()
            _loops.append(started.get())
    return _loops[0]


def carry_out(run_id: str, function: Any, *args: object) -> object:
    """Run `check` or `play`. An error is returned, since Dask would log a traceback if raised."""
    import distributed

    loop, worker = _loop(), distributed.get_worker()
    task_state = worker.state.tasks[worker.get_current_task()]
    return trio.from_thread.run(
        loop.carry_out, run_id, task_state, function, *args, trio_token=loop.token
    )


def dismiss(run_id: str) -> None:
    """Stop a run's games, and see its bots out."""
    loop = _loop()
    loop.token.run_sync_soon(loop.dismiss, run_id)

"""Games on a Dask cluster: what runs on a worker.

Dask's tasks are plain calls in threads. They share one trio loop, in a thread of its own, so that
bots stay running from one game to the next.
"""

import socket
import threading
from collections.abc import Awaitable, Callable
from queue import SimpleQueue
from typing import Any

import trio

from touchline.arbiter.play import Checked, Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, TouchlineError, UserError
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool, open_pool
from touchline.processes.child import override_environment
from touchline.processes.failures import CannotStart, NoSandbox

from .local import LocalExecutor, pinned

_LOOK_EVERY = 0.5
_IDLE_SECONDS = 3.0  # A referee that was killed cannot say that it has finished.


class _Run:
    """What a worker knows of one referee's run."""

    def __init__(self, id: str, pool: Pool) -> None:
        self.id = id
        self.here = LocalExecutor(pool)
        self.checked: set[tuple[str, str]] = set()
        self.tasks: set[trio.CancelScope] = set()


async def check(run: _Run, bot: Entrant, terms: Terms) -> Checked:
    checked = await run.here.check(bot, terms)
    run.checked.add((bot.name, bot.version))
    return checked


async def play(run: _Run, spec: GameSpec, games_on_this_host: int) -> Played:
    # On a worker that joined late, a missing bot is still an error and not a loss.
    for bot in (spec.first, spec.second):
        if (bot.name, bot.version) not in run.checked:
            await check(run, bot, spec.terms)
    if not spec.terms.pin:
        return await run.here.play(spec, None)
    async with pinned(spec, run.id, games_on_this_host) as with_cores:
        return await run.here.play(with_cores, None)


class _Loop:
    """The trio side of a worker: every run's tasks, and the bots that wait between them."""

    def __init__(self, pool: Pool) -> None:
        self.token = trio.lowlevel.current_trio_token()
        self._pool = pool
        self._runs: dict[str, _Run] = {}
        self._tidying = trio.CancelScope()

    async def carry_out(
        self, run_id: str, task_state: Any, function: Callable[..., Awaitable[Any]], *args: object
    ) -> object:
        async def stop_when_unwanted() -> None:
            # Dask marks the tasks of a referee that was killed, but lets them run.
            while task_state.state != "cancelled":  # noqa: ASYNC110 - set in Dask's thread
                await trio.sleep(_LOOK_EVERY)
            task.cancel()

        run = self._runs.setdefault(run_id, _Run(run_id, self._pool))
        async with background() as nursery:
            run.tasks.add(task := nursery.cancel_scope)
            nursery.start_soon(stop_when_unwanted)
            try:
                return await function(run, *args)
            except TouchlineError as error:
                return _naming_this_worker(error)
            finally:
                run.tasks.remove(task)
                self._tidying.deadline = trio.current_time() + _IDLE_SECONDS
        return Aborted("the run was stopped")

    def dismiss(self, run_id: str) -> None:
        if run := self._runs.pop(run_id, None):
            for task in run.tasks:
                task.cancel()
        self._tidying.cancel()

    async def tidy(self) -> None:
        while True:
            with self._tidying:
                await trio.sleep_forever()
            self._tidying = trio.CancelScope()
            await self._pool.dismiss_idle()


def _naming_this_worker(error: TouchlineError) -> TouchlineError:
    where = f"on worker {socket.gethostname()}"
    if isinstance(error, CannotStart):
        return CannotStart(error.name, f"{where}: {error.cause}")
    if type(error) in (UserError, NoSandbox):
        return type(error)(f"{where}: {error}")
    error.__context__ = None  # Dask would pickle it, and one from a nursery leads back to itself.
    return error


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


def carry_out(
    run_id: str, environment: dict[str, str | None], function: Any, *args: object
) -> object:
    """Run `check` or `play`. An error is returned, since Dask would log a traceback if raised."""
    import distributed

    override_environment(environment)
    loop, worker = _loop(), distributed.get_worker()
    task_state = worker.state.tasks[worker.get_current_task()]
    return trio.from_thread.run(
        loop.carry_out, run_id, task_state, function, *args, trio_token=loop.token
    )


def dismiss(run_id: str) -> None:
    """Stop a run's games, and see its bots out."""
    loop = _loop()
    loop.token.run_sync_soon(loop.dismiss, run_id)

"""Games on a Dask cluster: the referee's end.

It chooses each game's worker itself. Left to Dask, a game would wait in silence for a cluster with
no workers, and for five minutes on a worker that has been stopped.
"""

import logging
import os
import pkgutil
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import trio

from touchline import __version__
from touchline.arbiter.events import Emit
from touchline.arbiter.play import Checked, Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, Absent, RefereeError, TouchlineError, UserError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline_protocol.messages import shorten

from . import cluster_worker

LOOK_EVERY = 1.0
SILENT_LOOKS = 15
"""A worker whose heartbeat the scheduler has not heard for so many looks gets no more games."""
WORKERLESS_SECONDS = 60.0

_CONNECT_SECONDS = 10
# Dask's nanny sets these in its workers, and they change how a bot plays.
_SET_BY_DASK = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    *("PYTHONHASHSEED", "MALLOC_TRIM_THRESHOLD_"),
)

T = TypeVar("T")


@dataclass
class _Worker:
    address: str
    host: str
    threads: int
    last_seen: float = 0.0
    silent_looks: int = 0
    has_our_version: bool = False
    calls: set[trio.CancelScope] = field(default_factory=set)


class Cluster:
    """A Dask scheduler's workers, as a place to play. `watch` must run beside it."""

    def __init__(self, address: str) -> None:
        """Blocks while it connects."""
        try:
            import distributed
        except ImportError:
            raise UserError(
                '--cluster needs the `cluster` extra: pip install ".[cluster]"'
            ) from None
        # We report a failure in one line; the client would log its tracebacks too.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._dask: Any = distributed

        class Client(self._dask.Client):  # type: ignore[name-defined, misc]
            def __del__(self) -> None:
                """Dask's own would hang at exit, in a client that failed on its address."""

        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Each of its transports has its own ways to fail.
            raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._address = address
        self._run = uuid4().hex
        self._workers: dict[str, _Worker] = {}
        self._looked = trio.Event()
        self._winding_down = False

    @property
    def capacity(self) -> int:
        return max(1, sum(worker.threads for worker in self._responsive()))

    async def check(self, bot: Entrant, terms: Terms) -> Checked:
        await self.wait_for_a_worker()
        answers = [
            await self._call(w, cluster_worker.check, bot, terms) for w in self._responsive()
        ]
        checked: Checked = answers[-1]
        return checked

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        await self.wait_for_a_worker()
        worker = min(self._responsive(), key=lambda each: len(each.calls) / each.threads)
        on_its_host = sum(each.threads for each in self._responsive() if each.host == worker.host)
        played: Played = await self._call(worker, cluster_worker.play, spec, on_its_host)
        return played

    def wind_down(self) -> None:
        self._winding_down = True

    async def wait_for_a_worker(self) -> None:
        deadline = trio.current_time() + WORKERLESS_SECONDS
        while not self._responsive():
            if self._winding_down:
                raise Absent("the cluster has no worker")
            if trio.current_time() > deadline:
                raise RefereeError(f"the Dask scheduler at {self._address} has no worker")
            await self._looked.wait()

    async def watch(self) -> None:
        """Keep the list of workers current, and give up the calls of any that is lost."""
        had_workers = True
        while True:
            self._update(await self._ask_scheduler())
            if had_workers and not self._responsive():
                logger().warning(
                    "the cluster has no worker; waiting for one", seconds=WORKERLESS_SECONDS
                )
            had_workers = bool(self._responsive())
            self._looked.set()
            self._looked = trio.Event()
            await trio.sleep(LOOK_EVERY)

    async def close(self) -> None:
        """Cancelling a task would not stop it, so each worker is told."""

        def dismiss(workers: list[str]) -> None:
            with suppress(Exception):  # Whatever ended the run may have been the cluster itself.
                if workers and self._client.status == "running":
                    task = partial(cluster_worker.dismiss, self._run)
                    self._client.run(task, workers=workers, on_error="ignore")

        with trio.move_on_after(3, shield=True):
            await _in_a_thread(partial(dismiss, [each.address for each in self._responsive()]))
        with trio.move_on_after(2, shield=True):
            await _in_a_thread(self._client.close)

    def _responsive(self) -> list[_Worker]:
        return [each for each in self._workers.values() if each.silent_looks < SILENT_LOOKS]

    async def _ask_scheduler(self) -> dict[str, Any]:
        def ask() -> dict[str, Any]:
            return dict(self._client.sync(self._client.scheduler.identity)["workers"])

        with _as_referee_errors():
            async with background() as nursery:
                nursery.start_soon(self._fail_when_silent)
                workers = await _in_a_thread(ask)
        return workers

    async def _fail_when_silent(self) -> None:
        # Looks are counted, and not seconds, so a freeze of this process counts against nobody.
        for _ in range(2 * SILENT_LOOKS):
            await trio.sleep(LOOK_EVERY)
        raise RefereeError(f"the Dask scheduler at {self._address} does not respond")

    def _update(self, listed: dict[str, Any]) -> None:
        for address in self._workers.keys() - listed.keys():
            self._give_up(self._workers.pop(address), "has left")
        for address, facts in listed.items():
            new = _Worker(address, facts["host"], facts["nthreads"])
            worker = self._workers.setdefault(address, new)
            is_silent = facts["last_seen"] == worker.last_seen
            worker.silent_looks = worker.silent_looks + 1 if is_silent else 0
            worker.last_seen = facts["last_seen"]
            if worker.silent_looks == SILENT_LOOKS:
                self._give_up(worker, "does not respond")

    def _give_up(self, worker: _Worker, why: str) -> None:
        logger().warning(f"a worker of the cluster {why}", worker=worker.address)
        for call in worker.calls:
            call.cancel()

    async def _call(self, worker: _Worker, function: object, *args: object) -> Any:
        ours = {name: os.environ.get(name) for name in _SET_BY_DASK}
        # In a partial, or Dask would look inside the arguments for tasks of its own.
        task = partial(cluster_worker.carry_out, self._run, ours, function, *args)
        with trio.CancelScope() as call, _as_referee_errors():
            worker.calls.add(call)
            try:
                if worker in self._responsive():
                    await self._check_version(worker)
                    if isinstance(result := await self._submit(worker, task), TouchlineError):
                        raise result
                    return result
            except self._dask.KilledWorker:
                pass
            finally:
                worker.calls.remove(call)
        raise Aborted(f"the cluster lost its worker {worker.address}")

    async def _check_version(self, worker: _Worker) -> None:
        if not worker.has_our_version:
            # By a function of Python's own, since another version may lack any of ours.
            ask = partial(pkgutil.resolve_name, "touchline:__version__")
            if (theirs := await self._submit(worker, ask)) != __version__:
                raise RefereeError(
                    f"the worker {worker.address} has Touchline {theirs}, and this is "
                    f"{__version__}; install the same on every machine"
                )
            worker.has_our_version = True

    async def _submit(self, worker: _Worker, task: Callable[[], object]) -> Any:
        futures = []

        def run() -> Any:
            futures.append(self._client.submit(task, pure=False, workers=[worker.address]))
            return futures[0].result()

        try:
            return await _in_a_thread(run)
        except trio.Cancelled:
            for future in futures:
                future.release()  # A worker that comes back then drops the game.
            raise


async def _in_a_thread(function: Callable[[], T]) -> T:
    # A thread waits for each game, and there may be more games than trio's default allows.
    own = trio.CapacityLimiter(1)
    return await trio.to_thread.run_sync(function, abandon_on_cancel=True, limiter=own)


@contextmanager
def _as_referee_errors() -> Iterator[None]:
    try:
        yield
    except TouchlineError:
        raise
    except Exception as error:
        cause = shorten(f"{type(error).__name__}: {error}".partition("\n")[0], 300)
        advice = "is the scheduler up, and this Touchline installed on every worker?"
        raise RefereeError(f"the cluster failed ({cause}); {advice}") from None


@asynccontextmanager
async def open_cluster(address: str) -> AsyncIterator[Cluster]:
    """Waits until the cluster has a worker."""
    cluster = await _in_a_thread(partial(Cluster, address))
    try:
        async with background() as nursery:
            nursery.start_soon(cluster.watch)
            await cluster.wait_for_a_worker()
            yield cluster
    finally:
        await cluster.close()

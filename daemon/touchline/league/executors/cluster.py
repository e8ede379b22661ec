"""Games on a Dask cluster: the referee's end."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

import trio

from touchline.arbiter.events import Emit
from touchline.arbiter.play import Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, RefereeError, TouchlineError, UserError
from touchline.players.entrant import Entrant
from touchline_protocol.messages import shorten

from . import cluster_worker

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 60


class Cluster:
    def __init__(self, address: str) -> None:
        """Blocks until the scheduler has a worker."""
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
        self._run = uuid4().hex

        class Client(self._dask.Client):  # type: ignore[name-defined, misc]
            def __del__(self) -> None:
                """Dask's own would hang at exit, in a client that failed on its address."""

        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Each of its transports has its own ways to fail.
            raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except OSError:  # A timeout, or the scheduler has gone.
            self._client.close()
            raise RefereeError(f"the Dask scheduler at {address} has no worker") from None
        self._threads: dict[str, int] = self._client.nthreads()

    @property
    def capacity(self) -> int:
        return sum(self._threads.values())

    async def check(self, bot: Entrant, terms: Terms) -> frozenset[str]:
        commands: frozenset[str] = frozenset()
        for worker in self._threads:
            place = {"workers": [worker], "allow_other_workers": True}
            commands = await self._submit(cluster_worker.check, bot, terms, **place)
        return commands

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        # If a worker dies, Dask runs the task again; only one result ever comes back.
        played: Played = await self._submit(cluster_worker.play, spec)
        return played

    def close(self) -> None:
        """Blocks. Cancelling a task would not stop it, so each worker is told."""
        with suppress(Exception):  # Whatever ended the run may have been the cluster itself.
            if self._client.status == "running":
                self._client.run(cluster_worker.dismiss, self._run, on_error="ignore")
        self._client.close()

    async def _submit(self, function: object, *args: object, **options: object) -> Any:
        def run() -> Any:
            # Wrapped, or Dask would look inside the arguments for tasks of its own.
            task = partial(cluster_worker.carry_out, self._run, function, *args)
            return self._client.submit(task, pure=False, **options).result()

        try:
            # A thread waits for each game, and there may be more games than trio's default allows.
            own = trio.CapacityLimiter(1)
            result = await trio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=own)
        except self._dask.KilledWorker:
            raise Aborted("several workers died while they played one game") from None
        except Exception as error:
            cause = shorten(f"{type(error).__name__}: {error}".partition("\n")[0], 300)
            advice = "is the scheduler up, and this Touchline installed on every worker?"
            raise RefereeError(f"the cluster failed ({cause}); {advice}") from None
        if isinstance(result, TouchlineError):
            raise result
        return result


@asynccontextmanager
async def open_cluster(address: str) -> AsyncIterator[Cluster]:
    cluster = await trio.to_thread.run_sync(Cluster, address, abandon_on_cancel=True)
    try:
        yield cluster
    finally:
        with trio.move_on_after(5, shield=True):
            await trio.to_thread.run_sync(cluster.close, abandon_on_cancel=True)

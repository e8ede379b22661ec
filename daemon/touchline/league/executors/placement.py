"""Choosing where each game is played, and giving it cores of its own if that is asked."""

from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING
from uuid import uuid4

from touchline.arbiter.events import Emit
from touchline.arbiter.play import Checked, Played
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import Aborted, UserError
from touchline.players.entrant import Entrant
from touchline.players.lobby import Lobby
from touchline.players.pool import open_pool
from touchline.processes.cores import CAN_PIN, usable_cores
from touchline.processes.usage import DESCRIPTORS_A_BOT, reserve_descriptors

from .local import Executor, LocalExecutor, idle_bots, pinned
from .workers import Workers, open_workers

if TYPE_CHECKING:
    from .cluster import Cluster

_DESCRIPTORS_OF_OUR_OWN = 24
_TRIES = 3


class Placement:
    """The executor that a run talks to. It passes each game to the one that should play it.

    A remote bot's games stay in this process, which has its socket. The rest go to the cluster if
    there is one, or else to workers, unless they come one at a time and nothing else runs here.
    """

    def __init__(
        self, here: LocalExecutor, workers: Workers, cluster: "Cluster | None", *, isolated: bool
    ) -> None:
        self.jobs = 1
        """How many games of local bots it is ready to play at once."""
        self._here = here
        self._workers = workers
        self._cluster = cluster
        self._isolated = isolated
        self._elsewhere: Executor = cluster or here
        self._has_remote_bots = False
        self._id = uuid4().hex

    def resize(self, jobs: int | None, bots: Collection[Entrant], terms: Terms) -> None:
        """Get ready for these. Games in progress go on. Raises UserError, and changes nothing.

        Without `jobs` it is one, or as many as the cluster has threads.
        """
        jobs = jobs or (self._cluster.capacity if self._cluster else 1)
        if not self._cluster:
            if terms.pin:
                _require_cores(jobs)
            workers = min(jobs, len(usable_cores())) if jobs > 1 or self._isolated else 0
            each = -(-jobs // max(1, workers))
            running = min(len(bots) * each, 2 * each + idle_bots(each)) + workers
            needed = _DESCRIPTORS_OF_OUR_OWN + DESCRIPTORS_A_BOT * running
            reserve_descriptors(needed, f"playing {jobs} games at once")
            self._workers.resize(workers, each)
            self._elsewhere = self._workers if workers else self._here
        self.jobs = jobs
        self._has_remote_bots = any(bot.remote for bot in bots)

    def wind_down(self) -> None:
        """No more games will be asked for, so none is to wait for a cluster to get a worker."""
        if self._cluster:
            self._cluster.wind_down()

    async def check(self, bot: Entrant, terms: Terms) -> Checked:
        """Start a bot where it will play, and try its set-up. Raises UserError."""
        for _ in range(_TRIES - 1):
            with suppress(Aborted):  # A worker was lost, which says nothing about the bot.
                return await self._check(bot, terms)
        return await self._check(bot, terms)

    async def play(self, spec: GameSpec, emit: Emit | None) -> Played:
        executor = self._executor_for(spec.first, spec.second)
        needs_cores = not (executor is self._cluster or (spec.first.remote and spec.second.remote))
        if not (spec.terms.pin and needs_cores):
            return await executor.play(spec, emit)
        async with pinned(spec, self._id, self.jobs) as with_cores:
            return await executor.play(with_cores, emit)

    async def _check(self, bot: Entrant, terms: Terms) -> Checked:
        checked = await self._executor_for(bot).check(bot, terms)
        if bot.address and self.jobs > 1 and not self._cluster:
            await self._here.check_second_connection(bot, terms)
        return checked

    def _executor_for(self, *bots: Entrant) -> Executor:
        # A `tcp://` bot may have to meet a remote one, and may take only one connection.
        stays = any(bot.remote or (bot.address and self._has_remote_bots) for bot in bots)
        return self._here if stays else self._elsewhere


def _require_cores(jobs: int) -> None:
    if not CAN_PIN:
        raise UserError("pin needs Linux")
    if jobs > (cores := len(usable_cores())):
        raise UserError(
            f"pin needs a core for each game, but jobs is {jobs} and there are {cores}; lower jobs"
        )


@asynccontextmanager
async def open_executor(
    jobs: int | None,
    bots: Collection[Entrant],
    terms: Terms,
    *,
    lobby: Lobby | None = None,
    isolated: bool = False,
    cluster: str | None = None,
) -> AsyncIterator[Placement]:
    """No process that it starts outlives this block. See `Placement.resize`.

    With `isolated`, even one game at a time is played in a worker.
    """
    async with AsyncExitStack() as stack:
        pool = await stack.enter_async_context(open_pool(lobby, idle_bots(jobs or 1)))
        workers = await stack.enter_async_context(open_workers())
        machines = None
        if cluster:
            from .cluster import open_cluster

            machines = await stack.enter_async_context(open_cluster(cluster))
        placement = Placement(LocalExecutor(pool), workers, machines, isolated=isolated)
        placement.resize(jobs, bots, terms)
        yield placement

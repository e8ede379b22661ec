"""Playing whatever a league still lacks, and storing each game before it is announced."""

import os
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager

import trio

from touchline.arbiter.events import Emit, Ended
from touchline.arbiter.play import Played
from touchline.arbiter.spec import GameSpec
from touchline.errors import Aborted, Absent, RefereeError
from touchline.games import new_game
from touchline.log import logger
from touchline.nurseries import background, together
from touchline.players.entrant import Entrant
from touchline.players.lobby import Lobby
from touchline.players.player import require
from touchline.players.pool import open_pool
from touchline.processes.usage import DESCRIPTORS_A_BOT, Usage, reserve_descriptors
from touchline.store.database import Result, Store
from touchline.store.record import Record

from .config.settings import League
from .executors.local import Executor, LocalExecutor, idle_bots
from .fixtures import Fixtures
from .formats.schedule import schedule
from .standings import tally

_TRIES = 3
_DESCRIPTORS_OF_OUR_OWN = 24


class Run:
    def __init__(self, league: League, store: Store, lobby: Lobby | None = None) -> None:
        """Blocks while it reads the store. Raises UserError if that holds another league."""
        self.league = league
        self.store = store
        self.emit: Emit | None = None
        self.announce: Callable[[Record], None] = lambda record: None
        """Called in a thread with each game once it is stored, one at a time."""
        self.tally = tally(store, league.names, league.sprt)
        self.usage: dict[str, Usage] = {}
        self.played = 0
        """Games that this run has added."""
        self.begun = trio.Event()
        """Set once every bot has passed its check."""
        self._fixtures = Fixtures(league, store)
        self._schedule = schedule(league, store, self.tally)
        self.seed = self._fixtures.seed
        self.total = league.games and league.games * self._schedule.meetings_a_round
        self._lobby = lobby
        self._remote = {bot.name for bot in league.bots if bot.remote}
        self._waiting = self._fixtures.unfinished
        self._playing: Counter[str] = Counter()
        self._unstored = 0
        self._vacancies = 0
        self._aborts: Counter[int] = Counter()
        self._store_lock = trio.StrictFIFOLock()
        self._changed = trio.Event()
        self._stopping = False

    def stop(self) -> None:
        """Start no more games; `play` returns after those in progress."""
        self._stopping = True
        self._changed.set()

    async def play(self, *, isolated: bool = False, cluster: str | None = None) -> None:
        """With `isolated`, even one game at a time runs in a worker process."""
        wanted = self.league.jobs or 1
        self._vacancies = min(wanted, self.total or wanted)
        async with open_pool(self._lobby, idle_bots(self._vacancies)) as pool:
            here = LocalExecutor(pool)
            async with self._open_venue(here, isolated, cluster) as venue:
                if not self._is_over():
                    await self._check_bots(venue, here, crowded=self._vacancies > 1 and not cluster)
                    if self._remote:
                        logger().info(
                            "remote bots play once they call in", bots=sorted(self._remote)
                        )
                self.begun.set()
                await self._dispatch(venue, here)

    # What a schedule may ask

    @property
    def quiet(self) -> bool:
        return not (self._waiting or self._unstored)

    @property
    def playing(self) -> Collection[str]:
        return +self._playing

    def can_play(self, *bots: str) -> bool:
        """A local bot needs one of the jobs, and a remote one plays one game at a time."""
        return all(
            bool(self._lobby and self._lobby.is_free(bot) and not self._playing[bot])
            if bot in self._remote
            else self._vacancies > 0
            for bot in bots
        )

    @asynccontextmanager
    async def _open_venue(
        self, here: LocalExecutor, isolated: bool, cluster: str | None
    ) -> AsyncIterator[Executor]:
        """Where the local bots play."""
        if cluster:
            from .executors.cluster import open_cluster

            async with open_cluster(cluster) as machines:
                self._vacancies = self.league.jobs or machines.capacity
                yield machines
            return
        jobs = self._vacancies
        workers = min(jobs, os.cpu_count() or 1) if jobs > 1 or isolated else 0
        each = -(-jobs // max(1, workers))
        bots = min(len(self.league.bots) * each, 2 * each + idle_bots(each)) + workers
        needed = _DESCRIPTORS_OF_OUR_OWN + DESCRIPTORS_A_BOT * bots
        reserve_descriptors(needed, f"playing {jobs} games at once")
        if not workers:
            yield here
            return
        from .executors.workers import open_workers

        async with open_workers(workers, each) as processes:
            yield processes

    async def _check_bots(self, venue: Executor, here: LocalExecutor, *, crowded: bool) -> None:
        commands: dict[str, frozenset[str]] = {}
        at_once = trio.CapacityLimiter(max(2, self._vacancies))

        async def check(bot: Entrant) -> None:
            async with at_once:
                where = here if self._stays_here(bot) else venue
                commands[bot.name] = await where.check(bot, self.league.terms)
                if bot.address and crowded:
                    await here.check_second_connection(bot, self.league.terms)

        async with together() as checks:
            for bot in self.league.bots:
                if not bot.remote:
                    checks.start_soon(check, bot)
        if self._remote or any("all_phases" in listed for listed in commands.values()):
            for name, listed in commands.items():
                require(name, listed, new_game(self.league.terms.game), against_all_phases=True)

    def _stays_here(self, bot: Entrant) -> bool:
        """A remote bot plays in the process with its socket, and a `tcp://` bot may meet it."""
        return bot.remote or bool(bot.address and self._remote)

    def _is_decided(self) -> bool:
        return bool(self.tally.trial and self.tally.trial.verdict)

    def _is_over(self) -> bool:
        nothing_new = self._schedule.exhausted or self._is_decided()
        return not self._unstored and (self._stopping or (nothing_new and not self._waiting))

    async def _dispatch(self, venue: Executor, here: Executor) -> None:
        async with background() as nursery:
            if self._lobby:
                nursery.start_soon(self._watch_lobby, self._lobby)
            while True:
                self._changed = trio.Event()
                while not self._stopping and (spec := await self._next_game()):
                    stays = self._stays_here(spec.first) or self._stays_here(spec.second)
                    self._occupy(spec, 1)
                    self._unstored += 1
                    nursery.start_soon(self._play, spec, here if stays else venue)
                if self._is_over():
                    return
                await self._changed.wait()

    async def _watch_lobby(self, lobby: Lobby) -> None:
        while True:
            await lobby.changed.wait()
            self._changed.set()

    async def _next_game(self) -> GameSpec | None:
        while self._vacancies or self._remote:
            for spec in self._waiting:
                if self.can_play(spec.first.name, spec.second.name):
                    self._waiting.remove(spec)
                    return spec
            if self._is_decided() or not (meeting := await self._schedule.next(self)):
                break
            if self.league.openings:
                self._waiting += await trio.to_thread.run_sync(self._fixtures.games, meeting)
            else:
                self._waiting += self._fixtures.games(meeting)
        return None

    def _occupy(self, spec: GameSpec, change: int) -> None:
        self._playing[spec.first.name] += change
        self._playing[spec.second.name] += change
        if not (spec.first.remote and spec.second.remote):
            self._vacancies -= change
        self._changed.set()

    async def _play(self, spec: GameSpec, venue: Executor) -> None:
        try:
            played = await venue.play(spec, self.emit)
        except (Absent, Aborted) as error:
            self._play_again(spec, error)
            ending = Ended(spec.id, "Void", "aborted")
        else:
            with trio.CancelScope(shield=True):  # A finished game is kept, whatever stops the run.
                await self._keep(spec, played)
            ending = Ended(spec.id, played.record.result or "", played.record.reason or "")
        self._unstored -= 1
        self._changed.set()
        if self.emit:
            self.emit(ending)

    def _play_again(self, spec: GameSpec, error: Absent | Aborted) -> None:
        if isinstance(error, Aborted):
            self._aborts[spec.id] += 1
            if self._aborts[spec.id] == _TRIES:
                raise RefereeError(f"game {spec.id} was void {_TRIES} times: {error}")
        logger().warning("game is void, and will be played again", game=spec.id, cause=str(error))
        self._waiting.insert(0, spec)
        self._occupy(spec, -1)

    async def _keep(self, spec: GameSpec, played: Played) -> None:
        def write() -> None:
            self.store.add(played.record)
            try:
                self.announce(played.record)
            except OSError:
                # This ends the run, and games that finished meanwhile are only to be stored.
                self.announce = lambda record: None
                raise

        async with self._store_lock:
            self.tally.add(Result.of(played.record))
            # The next game need not wait for the disk; with the lock held, few can run ahead of it.
            self._occupy(spec, -1)
            await trio.to_thread.run_sync(write)
        self.played += 1
        for name, usage in played.usage.items():
            self.usage[name] = self.usage.get(name, Usage()) + usage

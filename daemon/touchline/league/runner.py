"""Playing whatever a league still lacks."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import trio
from msgspec.structs import replace

from touchline.arbiter.events import Emit, Ended
from touchline.arbiter.play import Played
from touchline.arbiter.spec import GameSpec
from touchline.errors import Aborted, Absent, RefereeError, UserError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.lobby import Lobby
from touchline.processes.failures import CannotStart
from touchline.stats.sprt import Trial
from touchline.store.database import Result, Store
from touchline.store.record import Record

from . import reloading
from .admission import Admission, Candidate, refusal, stamp
from .bookkeeper import Bookkeeper
from .config.builds import open_builds
from .config.settings import League
from .executors.placement import Placement, open_executor
from .fixtures import Fixture
from .formats.ladder import Ladder
from .formats.sequential import SequentialTest
from .membership import Membership
from .recorder import Recorder
from .reports.words import VARY_THE_OPENINGS
from .roster import Roster
from .schedule import Schedule
from .seeding import qualifiers, seeding_order

_TRIES = 3


class Run:
    """One run of a league: it takes games from the schedule to an executor, and on to the store.

    Without a store it starts from nothing, and each finished game goes to `keep` alone.
    """

    def __init__(
        self,
        league: League,
        store: Store | None,
        lobby: Lobby | None = None,
        roster: Roster | None = None,
    ) -> None:
        """Blocks while it reads the store. Raises UserError if that holds another league."""
        self.league = league
        self.roster = Roster() if roster is None else roster
        self.emit: Emit | None = None
        self.keep: Callable[[Played], Awaitable[None]] | None = None
        self.announce: Callable[[Record], None] = lambda record: None
        """Called in a thread with each game once it is stored, one at a time."""
        self.played = 0
        """Games that this run has added."""
        self.begun = trio.Event()
        """Set once the bots have been checked."""
        self._lobby = lobby
        self._books = Bookkeeper(league, store)
        self._members = Membership(league, self.roster, lobby, self._books.members)
        self._members.on_change, self._members.on_version = self._enrol, self._retire
        self._attendance = self._members.attendance
        self._recorder = Recorder(self._keep, lambda record: self.announce(record), self._wake)
        self._changed = trio.Event()
        self._stopping = False
        self._executor: Placement
        self._reloading = trio.Lock()
        self._voids: Counter[int] = Counter()
        self._warned: set[str] = set()
        self.schedule = self._read_schedule()
        self._books.open(self._members)

    @property
    def seed(self) -> int:
        return self._books.description.seed or 0

    @property
    def total(self) -> int | None:
        return self.schedule.format.total()

    @property
    def trial(self) -> Trial | None:
        format = self.schedule.format
        return format.trial if isinstance(format, SequentialTest) else None

    @property
    def trouble(self) -> str | None:
        """Why games cannot be played or stored just now."""
        return self._books.trouble()

    @property
    def is_announcing(self) -> bool:
        """After `play`, this means that `announce` is stuck."""
        return self._recorder.unannounced > 0

    def stop(self) -> None:
        """Start no more games; `play` returns after those in progress."""
        self._stopping = True
        if self.begun.is_set():
            self._executor.wind_down()
        self._wake()

    async def play(
        self,
        *,
        jobs: int | None = None,
        isolated: bool = False,
        cluster: str | None = None,
        secrets: Sequence[Path] = (),
    ) -> None:
        """`jobs` overrides the league's. With `isolated`, no local bot plays in this process."""
        league = self.league
        self._jobs = jobs or league.jobs
        opening = open_executor(
            self._jobs and min(self._jobs, self.total or self._jobs),
            self._expected(league),
            league.terms,
            lobby=self._lobby,
            isolated=isolated,
            cluster=cluster,
        )
        with open_builds(league.db) as builds:
            async with opening as self._executor, background() as helpers:
                self._admission = Admission(self._executor, builds, secrets)
                self._attendance.jobs = self._executor.jobs
                await self._begin()
                self._helpers = helpers
                helpers.start_soon(self._books.keep_current)
                helpers.start_soon(self._follow, self.roster, self._enrol)
                if self._lobby:
                    helpers.start_soon(self._follow, self._lobby, self._wake)
                if isinstance(self.schedule.format, Ladder):
                    helpers.start_soon(self._books.keep_rating, self.schedule.format)
                self.begun.set()
                async with self._recorder.working():
                    await self._dispatch()
                await self._books.close()

    async def reload(self, league: League) -> list[str]:
        """Go on under this league, and say what has changed. After a UserError, nothing has."""
        await self.begun.wait()
        async with self._reloading:
            reloading.require_reloadable(self.league, league)
            _require_two(league, len({*league.names, *self.roster.joined}))
            description = await self._books.agree(league, self.schedule.veterans)
            candidates = await self._examine(league, description.seeds)
            self._refuse_the_broken(league, candidates)
            jobs = self._jobs if league.jobs == self.league.jobs else league.jobs
            self._executor.resize(jobs, self._expected(league), league.terms)
            with trio.CancelScope(shield=True):
                changes = list(reloading.changed_settings(self.league, league))
                before, self.league = dict(self.roster), league
                self._jobs, self._attendance.jobs = jobs, self._executor.jobs
                self._members.admit(league, candidates)
                await self._books.describe(description)
        changes += reloading.changed_bots(before, self.roster)
        return changes + [f"cannot play: {cause}" for cause in _causes(league, candidates)]

    # Beginning

    def _expected(self, league: League) -> Sequence[Entrant]:
        """The bots to be ready for. A league with a port may be joined at any time."""
        may_be_joined = self._lobby and league.file
        return (*league.bots, self.roster.newcomer) if may_be_joined else league.bots

    def _read_schedule(self) -> Schedule:
        schedule = Schedule(
            self.league, self._books.description, self._attendance, self._books.store
        )
        schedule.enrol(self.league, list(self.roster))
        return schedule

    async def _begin(self) -> None:
        """Check the bots, unless no check could find anything left to play."""
        league, description = self.league, self._books.description
        must_seed = league.format == "knockout" and not description.seeds
        if self.schedule.is_finished() and not must_seed and league.versions == "merged":
            return
        order = await trio.to_thread.run_sync(seeding_order, league) if must_seed else ()
        candidates = await self._examine(league, description.seeds)
        if must_seed:
            candidates = qualifiers(candidates, order, league.top)
            seeds = (each.bot.name for each in candidates if not (each.cause or each.bot.paused))
            description = replace(description, seeds=tuple(seeds))
        versions = self._attendance.versions.copy()
        self._members.admit(league, candidates)
        await self._books.describe(description)
        self._refuse_the_broken(league, candidates)
        for cause in _causes(league, candidates):
            logger().warning("a bot cannot play, and is left out", cause=cause)
        _require_two(league, len(self.roster.keys() - self._attendance.broken.keys()))
        if must_seed or (league.versions == "separate" and versions != self._attendance.versions):
            self.schedule = await trio.to_thread.run_sync(self._read_schedule)
        if remote := sorted(bot.name for bot in self.roster.values() if bot.remote):
            logger().info("remote bots play once they call in", bots=remote)

    async def _examine(self, league: League, seeds: Sequence[str]) -> list[Candidate]:
        """Once a knockout has its seeds, no other bot is in it."""
        if seeds:
            listed = {bot.name: bot for bot in league.bots}
            league = replace(league, bots=tuple(listed[name] for name in seeds if name in listed))
        return await self._admission.examine(league, self._attendance.jobs)

    def _refuse_the_broken(self, league: League, candidates: Sequence[Candidate]) -> None:
        if league.on_broken == "refuse" and (causes := _causes(league, candidates)):
            raise refusal(causes)

    # Dispatching

    def _wake(self) -> None:
        self._changed.set()

    def _enrol(self) -> None:
        self.schedule.enrol(self.league, list(self.roster))
        self._wake()

    def _retire(self, name: str) -> None:
        self.schedule.retire(name)

    async def _follow(self, source: Roster | Lobby, react: Callable[[], None]) -> None:
        while True:
            react()  # First, for whatever changed before this task began.
            await source.changed.wait()

    async def _dispatch(self) -> None:
        async with background() as games:
            while True:
                self._changed = trio.Event()
                self._members.look_at_logins()
                while self._may_start() and (game := await self.schedule.next()):
                    spec = self.schedule.fixtures.spec(game, self.roster)
                    self._attendance.occupy(spec.first, spec.second, 1)
                    games.start_soon(self._play, game, spec)
                self._books.notice()
                if not self._attendance.games and self._is_over():
                    return
                await self._changed.wait()

    def _may_start(self) -> bool:
        return not (self._stopping or self._recorder.is_behind)

    def _is_over(self) -> bool:
        """Asked while no game is in progress. Raises UserError if only broken bots are awaited."""
        if self._stopping or self.schedule.is_finished():
            return True
        if self._recorder.is_behind or self._changed.is_set():
            return False
        awaited, broken = self.schedule.awaited(), self._attendance.broken
        stuck = sorted(awaited & broken.keys())
        may_call_in = any(name in self.roster and self.roster[name].remote for name in awaited)
        if stuck and not may_call_in and all(map(self._members.is_hopeless, stuck)):
            causes = [broken[name].cause for name in stuck]
            raise refusal([f"{cause}; only its games are left" for cause in causes])
        return False

    async def _play(self, game: Fixture, spec: GameSpec) -> None:
        try:
            played = await self._executor.play(spec, self.emit)
            _excuse_a_rebuild(spec, played)
        except (Absent, Aborted, CannotStart) as error:
            self._play_again(game, error)
        else:
            self._finish(played)
        finally:
            self._attendance.occupy(spec.first, spec.second, -1)
            self._wake()

    def _play_again(self, game: Fixture, error: Absent | Aborted | CannotStart) -> None:
        if isinstance(error, CannotStart):
            if error.name in self.roster and self._members.set_aside(error.name, str(error)):
                self._helpers.start_soon(self._members.mend, error.name, self._admission)
        else:
            logger().warning(
                "game is void, and will be played again", game=game.id, cause=str(error)
            )
        if isinstance(error, Aborted):
            self._voids[game.id] += 1
            if self._voids[game.id] == _TRIES:
                raise RefereeError(f"game {game.id} was void {_TRIES} times: {error}")
        self.schedule.put_back(game)
        if self.emit:
            self.emit(Ended(game.id, "Void", "aborted"))

    def _finish(self, played: Played) -> None:
        """The next game need not wait for the disk, since games are stored in this same order."""
        self._recorder.add(played)
        for name in (played.record.first, played.record.second):
            self._members.hear_version(name, played.record.version_of(name))
        self.schedule.hear(Result.of(played.record))
        for warning in played.warnings.items():
            self._warn_once(*warning)

    async def _keep(self, games: Sequence[Played]) -> None:
        results = await self._books.add(games)
        if self.trial and any(result.repeats for result in results):
            self._warn_once("", f"the SPRT has duplicate games; {VARY_THE_OPENINGS}")
        for played in games:
            if self.keep:
                await self.keep(played)
            self.played += 1
            if self.emit:
                self.emit(played.ended)

    def _warn_once(self, bot: str, text: str) -> None:
        if bot not in self._warned:
            self._warned.add(bot)
            logger().warning(text)


def _excuse_a_rebuild(spec: GameSpec, played: Played) -> None:
    """A bot that dies at its start while its script is being replaced has lost no game."""
    for bot in (spec.first, spec.second):
        if played.unstarted == bot.name and stamp(bot) != bot.stamp:
            raise CannotStart(bot.name, "its files have changed, and it fails at its start")


def _require_two(league: League, bots: int) -> None:
    if bots < 2 and league.format != "ladder":
        raise UserError(f"a league needs two bots that can play, and has {bots}")


def _causes(league: League, candidates: Sequence[Candidate]) -> list[str]:
    misnamed = [
        f"the folder '{name}' cannot be entered: {cause}" for name, cause in league.misnamed
    ]
    return [each.cause for each in candidates if each.cause] + misnamed

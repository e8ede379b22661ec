"""Playing whatever a league still lacks."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import trio

from touchline.arbiter.events import Emit, Ended
from touchline.arbiter.play import Played
from touchline.arbiter.spec import GameSpec
from touchline.errors import Aborted, Absent, RefereeError, UserError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.lobby import Lobby, needs_a_port
from touchline.processes.failures import CannotStart
from touchline.stats.sprt import Trial
from touchline.store.database import Result, Store
from touchline.store.record import Record

from .admission import Admission, excuse_a_rebuild, refusal
from .bookkeeper import Bookkeeper
from .config.builds import open_builds
from .config.settings import League
from .executors.placement import Placement, open_executor
from .fixtures import Fixture
from .formats.ladder import Ladder
from .formats.sequential import SequentialTest
from .loader import Loader, require_two
from .membership import Membership
from .recorder import Recorder
from .reports.words import VARY_THE_OPENINGS
from .roster import Roster
from .schedule import Schedule

_MOST_VOIDS = 3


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
        self.roster = Roster() if roster is None else roster
        self.emit: Emit | None = None
        self.keep: Callable[[Played], Awaitable[None]] | None = None
        self.announce: Callable[[Record], None] = lambda record: None
        """Called in a thread with each game once it is stored, one at a time."""
        self.begun = trio.Event()
        """Set once the bots have been checked."""
        self._lobby = lobby
        self._books = Bookkeeper(league, store)
        self._members = Membership(
            league, self.roster, lobby, self._books.members, self._books.versions
        )
        require_two(league, len(self.roster))
        self._members.on_change, self._members.on_version = self._enrol, self._retire
        self._attendance = self._members.attendance
        self._recorder = Recorder(self._keep, lambda record: self.announce(record), self._wake)
        self._changed = trio.Event()
        self._stopping = self._has_ended = False
        self._executor: Placement
        self._loader: Loader
        self._reloading = trio.Lock()
        self._voids: Counter[int] = Counter()
        self._warned: set[str] = set()
        self.schedule = self._read_schedule()
        self._books.open(self._members)

    @property
    def league(self) -> League:
        """As it was last loaded."""
        return self._members.league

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
        jobs = jobs or league.jobs
        opening = open_executor(
            jobs and min(jobs, self.total or jobs),
            self._members.expected(league),
            league.terms,
            lobby=self._lobby,
            isolated=isolated,
            cluster=cluster,
        )
        with open_builds(league.db) as builds:
            async with opening as self._executor, background() as helpers:
                self._admission = Admission(self._executor, builds, secrets)
                self._loader = Loader(
                    self._books, self._members, self._admission, self._executor, jobs
                )
                if self._has_nothing_to_play():
                    self._has_ended = True
                    self.begun.set()
                    return
                if await self._loader.begin():
                    self.schedule = await trio.to_thread.run_sync(self._read_schedule)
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
        if missing := sorted(self.schedule.format.held_up_by()):
            logger().warning(
                "the knockout waits for bots that are paused, broken or removed", bots=missing
            )

    async def reload(self, league: League) -> list[str]:
        """Go on under this league, and say what has changed. After a UserError, nothing has."""
        await self.begun.wait()
        try:
            async with self._reloading:
                if self._has_ended or self._stopping:
                    raise UserError("the run is ending; the next one reads the file as it starts")
                return await self._loader.reload(league, self.schedule.veterans)
        finally:
            self._wake()  # The run does not end during a reload, which may give it more to play.

    def _read_schedule(self) -> Schedule:
        schedule = Schedule(
            self.league, self._books.description, self._attendance, self._books.store
        )
        schedule.enrol(self.league, list(self.roster))
        return schedule

    def _has_nothing_to_play(self) -> bool:
        """True if no check of the bots could give it a game, so that they need not be started."""
        lacks_seeds = self.league.format == "knockout" and not self._books.description.seeds
        if lacks_seeds or self.league.versions == "separate" or self.schedule.format.held_up_by():
            return False
        return self.schedule.is_finished()

    def _wake(self) -> None:
        self._changed.set()

    def _enrol(self) -> None:
        self.schedule.enrol(self.league, list(self.roster))
        self._wake()

    def _retire(self, name: str) -> None:
        # Not passed as a bound method, since the schedule can be replaced.
        self.schedule.retire(name)

    async def _follow(self, source: Roster | Lobby, react: Callable[[], None]) -> None:
        while True:
            react()  # Before waiting, since a change may have come before this task began.
            await source.changed.wait()

    async def _dispatch(self) -> None:
        async with background() as games:
            while True:
                self._changed = trio.Event()
                self._members.look_at_logins()
                if self.schedule.is_stale and not (
                    self._attendance.games or self._recorder.unstored
                ):
                    await self._renew_schedule()
                while self._may_start() and (game := await self.schedule.next()):
                    spec = self.schedule.fixtures.spec(game, self.roster)
                    self._attendance.occupy(spec.first, spec.second, 1)
                    games.start_soon(self._play, game, spec)
                self._books.notice()
                if not self._attendance.games and self._is_over():
                    self._has_ended = True
                    return
                await self._changed.wait()

    async def _renew_schedule(self) -> None:
        versions = self._attendance.versions.copy()
        self.schedule = await trio.to_thread.run_sync(self._read_schedule)
        self.schedule.is_stale = versions != self._attendance.versions
        self._enrol()

    def _may_start(self) -> bool:
        return not (self._stopping or self._recorder.is_behind or self.schedule.is_stale)

    def _is_over(self) -> bool:
        """Asked while no game is in progress. Raises UserError if waiting cannot help."""
        if self._reloading.locked():
            return False
        if self._stopping or (self.schedule.is_finished() and not self.schedule.is_stale):
            return True
        if not self._may_start() or self._changed.is_set():
            return False
        awaited, broken = self.schedule.awaited(), self._attendance.broken
        stuck = sorted(awaited & broken.keys())
        remote = [name for name, bot in self.roster.items() if bot.remote and name in awaited]
        if remote and not (self._lobby or stuck):
            raise needs_a_port(remote[0])
        if stuck and not (remote and self._lobby) and all(map(self._members.is_hopeless, stuck)):
            causes = [broken[name].cause for name in stuck]
            raise refusal([f"{cause}; only its games are left" for cause in causes])
        return False

    async def _play(self, game: Fixture, spec: GameSpec) -> None:
        try:
            played = await self._executor.play(spec, self.emit)
            excuse_a_rebuild(spec, played)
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
            if self._voids[game.id] == _MOST_VOIDS:
                raise RefereeError(f"game {game.id} was void {_MOST_VOIDS} times: {error}")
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
            if self.emit:
                self.emit(played.ended)

    def _warn_once(self, bot: str, text: str) -> None:
        if bot not in self._warned:
            self._warned.add(bot)
            logger().warning(text)

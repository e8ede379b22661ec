"""Who is in a running league: taking bots in, following their versions, and mending the broken."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import trio

from touchline.errors import UserError
from touchline.log import logger
from touchline.players.entrant import Entrant
from touchline.players.lobby import Lobby
from touchline.players.options import check_values
from touchline.players.player import Player
from touchline.store.description import Member
from touchline.store.record import version_label

from .admission import Admission, Candidate, without_hidden_paths
from .attendance import Attendance, Breakage
from .config.settings import League
from .roster import Roster

MOST_VERSION_CHANGES = 100

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_TRIES_BEFORE_HOPELESS = 5  # Some eight seconds, with the pause doubling.


class Membership:
    """Keeps the roster and the attendance true to what the bots turn out to be."""

    def __init__(
        self,
        league: League,
        roster: Roster,
        lobby: Lobby | None,
        stored: Sequence[Member],
        versions: Mapping[str, str],
    ) -> None:
        """`stored` and `versions` are as the last run left them."""
        self.roster = roster
        self.attendance = Attendance(roster, lobby)
        self.on_change: Callable[[], None] = lambda: None
        """Called when a format would have to look at the bots again."""
        self.on_version: Callable[[str], None] = lambda name: None
        """Called with the name of a bot whose version has changed."""
        self.league, self._lobby = league, lobby
        self._failed_tries: Counter[str] = Counter()
        self._changes_of_version: Counter[str] = Counter()
        self._superseded: set[tuple[str, str]] = set()
        self._admitted: dict[str, tuple[Entrant, str]] = {}
        self.attendance.versions = dict(versions)
        self.attendance.build_logs = {bot.name: bot.build_log for bot in stored}
        roster.joined = {bot.name for bot in stored if bot.joined}
        roster.former = {bot.name for bot in stored}
        self._seat(league, league.bots)

    def members(self) -> list[Member]:
        """As the store should have them."""
        misnamed = self.league.misnamed
        return [
            *map(self.attendance.member, self.roster.values()),
            *(Member(name=name, state="broken", cause=cause) for name, cause in misnamed),
        ]

    def expected(self, league: League) -> Sequence[Entrant]:
        """The bots to be ready for. A league with a port may be joined at any time."""
        may_be_joined = self._lobby and league.file
        return (*league.bots, self.roster.newcomer) if may_be_joined else league.bots

    def admit(self, league: League, candidates: Sequence[Candidate]) -> None:
        """Make these the league's bots, beside those that joined."""
        attendance = self.attendance
        self.league = league
        self._seat(league, [each.bot for each in candidates])
        was_broken, attendance.broken = attendance.broken, {}
        self._changes_of_version.clear()
        for bot, version, cause, build_log, _ in candidates:
            as_tried = without_hidden_paths(bot)
            if not bot.paused:
                attendance.build_logs[bot.name] = build_log
            if cause:
                waits = bot.name in was_broken and was_broken[bot.name].is_tried_again
                attendance.broken[bot.name] = Breakage(cause, waits)
            # An unchanged bot was not started again, so its games know its version better.
            elif version is not None and self._admitted.get(bot.name) != (as_tried, version):
                self._admitted[bot.name] = as_tried, version
                self._take_version(bot.name, version)
        self.on_change()

    def check_remote_options(self, league: League) -> None:
        """Raise UserError if the league sets an option that a bot which is logged in lacks."""
        for bot in league.bots:
            if bot.remote and not bot.paused and self._lobby and self._lobby.is_present(bot.name):
                check_values(bot.name, self._lobby.player(bot.name).options, bot.options)

    def look_at_logins(self) -> None:
        """A remote bot tells its version when it calls in."""
        if not (lobby := self._lobby):
            return
        for name in filter(lobby.is_free, lobby.present()):
            bot = self.roster.get(name)
            if bot and bot.remote and not bot.paused and name not in self.attendance.playing:
                self._look_at(lobby.player(name), bot)

    def hear_version(self, name: str, version: str | None) -> None:
        """Take the version that a game reports, unless the bot has since moved on from it."""
        if version is not None and (name, version) not in self._superseded and name in self.roster:
            self._take_version(name, version)

    def is_hopeless(self, name: str) -> bool:
        return name in self.attendance.broken and self._failed_tries[name] >= _TRIES_BEFORE_HOPELESS

    def set_aside(self, name: str, cause: str) -> bool:
        """Make a bot's games wait. Returns False if they already do; otherwise call `mend`."""
        if name in self.attendance.broken:
            return False
        logger().warning("a bot cannot be started; its games wait", bot=name, cause=cause)
        self.attendance.broken[name] = Breakage(cause, is_tried_again=True)
        self._failed_tries[name] = 0
        return True

    async def mend(self, name: str, admission: Admission) -> None:
        """Try a bot that was set aside, less and less often, until it works or is gone."""
        pause = _FIRST_PAUSE
        while True:
            await trio.sleep(pause)
            if not self._is_set_aside(name):
                return
            tried = await admission.try_again(bot := self.roster[name], self.league)
            if self.roster.get(name) is not bot:
                continue
            if tried.cause:
                self.attendance.broken[name] = Breakage(tried.cause, is_tried_again=True)
                self._failed_tries[name] += 1
            else:
                logger().info("a bot works again", bot=name)
                del self.attendance.broken[name]
                self.roster.put(tried.bot)
                self._take_version(name, tried.version or "")
            pause = min(2 * pause, _LONGEST_PAUSE)
            self.on_change()

    def _is_set_aside(self, name: str) -> bool:
        return name in self.attendance.broken and self.attendance.broken[name].is_tried_again

    def _look_at(self, player: Player, bot: Entrant) -> None:
        player.bot = bot  # A reload may have changed its options since it logged in.
        try:
            self._take_version(bot.name, version_label(player.version, player.given_options()))
        except UserError as error:
            logger().warning("a remote bot is sent away", cause=str(error))
            player.link.close()

    def _seat(self, league: League, bots: Sequence[Entrant]) -> None:
        self.roster.max_bots = league.max_bots
        self.roster.newcomer = league.bot_terms.apply(Entrant("", remote=True))
        self.roster.become(bots)

    def _take_version(self, name: str, version: str) -> None:
        versions = self.attendance.versions
        if (old := versions.setdefault(name, version)) == version or self.league.parameters:
            return
        self._superseded.add((name, old))
        self._changes_of_version[name] += 1
        is_at_limit = self._changes_of_version[name] >= MOST_VERSION_CHANGES
        if is_at_limit and self.league.versions == "separate":
            cause = f"{name} has changed its version {MOST_VERSION_CHANGES} times in this run"
            if name not in self.attendance.broken:
                logger().warning("a bot gets no more games until a reload", cause=cause)
                self.attendance.broken[name] = Breakage(cause)
                self.on_change()
            return
        versions[name] = version
        self.on_version(name)
        self.on_change()

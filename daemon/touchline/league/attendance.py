"""How each bot of the roster stands: here or away, playing or free, sound or broken."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from touchline.players.entrant import Entrant
from touchline.players.lobby import Lobby
from touchline.store.description import Member, State

from .formats.format import NO_JOB
from .roster import Roster


class Breakage(NamedTuple):
    cause: str
    is_tried_again: bool = False
    """True if the bot broke during this run, so its games wait. Otherwise they are left out."""


class Attendance:
    """Answers a format's questions about who can play, and gives the store each bot's state."""

    def __init__(self, roster: Roster, lobby: Lobby | None) -> None:
        self.jobs = 0
        self.quiet = True
        """As `Availability.quiet`. The schedule sets it before it asks its format."""
        self.broken: dict[str, Breakage] = {}
        self.versions: dict[str, str] = {}
        self.build_logs: dict[str, str] = {}
        self.games = 0
        """In progress."""
        self._roster, self._lobby = roster, lobby
        self._playing: Counter[str] = Counter()
        self._jobs_taken = 0

    @property
    def playing(self) -> Collection[str]:
        return self._playing.keys()

    def occupy(self, first: Entrant, second: Entrant, change: int) -> None:
        """Count a game that begins (1) or ends (-1). One between two remote bots takes no job."""
        self.games += change
        self._playing.update({first.name: change, second.name: change})
        self._playing = +self._playing
        self._jobs_taken += change * (not (first.remote and second.remote))

    def has_room(self) -> bool:
        """Whether any game at all might start."""
        if self.is_cleared(NO_JOB):
            return True
        return bool(self._lobby and sum(map(self.is_cleared, self._lobby.present())) > 1)

    def is_resting(self, name: str) -> bool:
        """Whether the bot gets no games, and holds no run open."""
        bot, breakage = self._roster.get(name), self.broken.get(name)
        return not bot or bot.paused or bool(breakage and not breakage.is_tried_again)

    def free(self) -> list[str]:
        has_job, taken = self.is_cleared(NO_JOB), self._playing.keys() | self.broken.keys()
        return [
            bot.name
            for bot in self._roster.values()
            if not (bot.paused or bot.name in taken)
            and (self.is_cleared(bot.name) if bot.remote else has_job)
        ]

    def obstacle(self, *bots: str) -> str | None:
        for name in bots:
            if not self.is_cleared(name):
                return name
        needs_job = not all(self._roster[name].remote for name in bots)
        return NO_JOB if needs_job and not self.is_cleared(NO_JOB) else None

    def is_cleared(self, obstacle: str) -> bool:
        """A local bot can play many games at once, and a remote bot one."""
        if obstacle == NO_JOB:
            return self._jobs_taken < self.jobs
        if not (bot := self._roster.get(obstacle)) or bot.paused or obstacle in self.broken:
            return False
        if not bot.remote:
            return True
        return obstacle not in self._playing and bool(self._lobby and self._lobby.is_free(obstacle))

    def member(self, bot: Entrant) -> Member:
        breakage = self.broken.get(bot.name)
        return Member(
            name=bot.name,
            version=self.versions.get(bot.name, ""),
            state=self._state(bot),
            cause=breakage.cause if breakage else "",
            time=str(bot.time),
            options=dict(bot.options),
            remote=bot.remote,
            joined=bot.name in self._roster.joined,
            build_log=self.build_logs.get(bot.name, ""),
        )

    def _state(self, bot: Entrant) -> State:
        if bot.name in self._playing:
            return "playing"
        if bot.paused:
            return "paused"
        if bot.name in self.broken:
            return "broken"
        is_away = bot.remote and not (self._lobby and self._lobby.is_present(bot.name))
        return "absent" if is_away else "ready"

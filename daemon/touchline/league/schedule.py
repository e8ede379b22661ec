"""What a league has left to play."""

from collections import Counter

import trio

from touchline.errors import RefereeError
from touchline.stats.sprt import Sprt
from touchline.store.database import Result, Store
from touchline.store.description import Description

from .attendance import Attendance
from .config.openings import Opening
from .config.settings import League
from .fixtures import Fixture, Fixtures
from .formats.fixed import FixedSchedule, RoundRobin, gauntlet
from .formats.format import Format, Meeting
from .formats.knockout import Knockout
from .formats.ladder import Ladder
from .formats.sequential import SequentialTest
from .formats.swiss import Swiss
from .formats.tuning import Tuning


class Schedule:
    """The games that are due: those of its format's meetings, and the halves that pairs lack.

    It hears every stored game and then every new one, so a resumed run goes on as the last would.
    """

    def __init__(
        self, league: League, description: Description, attendance: Attendance, store: Store | None
    ) -> None:
        """Blocks while it reads the store."""
        self.format = _format(league, description, store)
        self.fixtures = Fixtures(league, description.seed or 0)
        self.games = 0
        self.wins, self.draws = Counter[str](), Counter[str]()
        self.veterans: set[str] = set()
        """The bots that have played."""
        self.is_stale = False
        """True once it must be read from the store again, and should start no more games."""
        self._attendance = attendance
        self._by_version = league.versions == "separate" and league.format != "knockout"
        self._can_go_stale = store is not None and league.format != "ladder"
        self._versions_heard: set[tuple[str, str | None]] = set()
        self._waiting: list[Fixture] = []
        self._started: dict[int, Fixture] = {}
        """By id, the games in progress that would be played again if they were void."""
        self._retirements: Counter[str] = Counter()
        self._dropped: dict[int, Fixture] = {}
        """By pair, the games that a change of version has called off."""
        if store:
            self._resume(store)

    def enrol(self, league: League, names: list[str]) -> None:
        """Take note of a change in the league or its bots."""
        self.fixtures.league = league
        resting = set(filter(self._attendance.is_resting, names))
        self.format.enrol(names, resting, league.games)

    def hear(self, result: Result) -> None:
        self.veterans |= {result.black, result.white}
        self._started.pop(result.id, None)
        black, white = (self._known_as(*side) for side in sides(result))
        if self._by_version:
            self._versions_heard.update(sides(result))
            half = self._dropped.pop(result.pair, None)
            if half and (black, white) == (result.black, result.white):
                self._waiting.insert(0, half)  # It was the new version that began this pair.
        winner = {result.black: black, result.white: white}.get(result.winner or "")
        self.format.hear(result._replace(black=black, white=white, winner=winner))
        self.games += 1
        if winner:
            self.wins[winner] += 1
        else:
            self.draws.update((black, white))

    def retire(self, name: str) -> None:
        """The bot has another version, which under `separate` is scheduled by itself."""
        if not self._by_version:
            return
        self._dropped |= {game.pair: game for game in self._waiting if name in game.bots}
        self._waiting = [game for game in self._waiting if name not in game.bots]
        self._started = {id: game for id, game in self._started.items() if name not in game.bots}
        self._retirements[name] += 1
        self.wins[name] = self.draws[name] = 0
        self.format.forget(name)
        # Only the store remembers what a version that has come back played before.
        has_come_back = (name, self._attendance.versions[name]) in self._versions_heard
        self.is_stale |= has_come_back and self._can_go_stale

    def put_back(self, game: Fixture) -> None:
        """Play a void game again, unless it belonged to a version that plays no more."""
        if self._started.pop(game.id, None):
            self._waiting.insert(0, game)

    async def next(self) -> Fixture | None:
        """A game that can start now."""
        attendance = self._attendance
        while attendance.has_room():
            for game in (due := self._due()):
                if attendance.obstacle(*game.bots) is None:
                    self._waiting.remove(game)
                    self._started[game.id] = game
                    return game
            attendance.quiet = not (due or attendance.games)
            if not (meeting := await self.format.next(attendance)):
                break
            await self._add(meeting)
        return None

    def is_finished(self) -> bool:
        return not self._due() and self.format.is_exhausted()

    def awaited(self) -> set[str]:
        """The bots whose absence may be what keeps the next game from starting."""
        return self.format.awaited().union(*(game.bots for game in self._due()))

    async def _add(self, meeting: Meeting) -> None:
        opening: Opening = ()
        if self.fixtures.league.openings:
            before = self._retirements[meeting.first] + self._retirements[meeting.second]
            opening = await trio.to_thread.run_sync(self.fixtures.opening, meeting)
            if before != self._retirements[meeting.first] + self._retirements[meeting.second]:
                return  # The meeting was for a version that has been replaced meanwhile.
        self._waiting += self.fixtures.pair(meeting, opening)

    def _due(self) -> list[Fixture]:
        return [
            game
            for game in filter(self.fixtures.is_wanted, self._waiting)
            if not any(map(self._attendance.is_resting, game.bots))
        ]

    def _known_as(self, name: str, version: str | None) -> str:
        """To a format, a version that plays no more is a bot that has left the league."""
        is_current = version is None or version == self._attendance.versions.get(name, version)
        return name if is_current or not self._by_version else f"{name} {version}"

    def _resume(self, store: Store) -> None:
        lone: dict[int, Result] = {}
        for result, _ in store.since(0):
            self.hear(result)
            self.fixtures.pairs.use(result.pair)
            if not lone.pop(result.pair, None):
                lone[result.pair] = result
        for _, result in sorted(lone.items()):
            if all(self._known_as(name, version) == name for name, version in sides(result)):
                if not (record := store.get(result.id)):
                    raise RefereeError(f"{store.path} is damaged: game {result.id} has no record")
                self._waiting.append(self.fixtures.missing_half(record))


def sides(result: Result) -> list[tuple[str, str | None]]:
    """Each bot's name and version."""
    return [(result.black, result.black_version), (result.white, result.white_version)]


def _standing_byes(store: Store) -> dict[int, str]:
    """A round that was paired but has no game may never be played, so its bye is taken back."""
    byes = store.byes()
    if byes and not store.results(round=(last := max(byes)), limit=1):
        store.set_bye(last, None)
        del byes[last]
    return byes


def _format(league: League, description: Description, store: Store | None) -> Format:
    if description.sprt:
        return SequentialTest(Sprt(*description.sprt), league.names)
    match description.format:
        case "ladder":
            return Ladder()
        case "knockout":
            return Knockout(description)
        case "tuning":
            return Tuning(description)
        case "swiss":
            assert store
            return Swiss(_standing_byes(store), store.set_bye, description.rank_by == "points")
    return FixedSchedule(gauntlet if description.format == "gauntlet" else RoundRobin)

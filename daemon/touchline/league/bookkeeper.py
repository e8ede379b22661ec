"""A run's dealings with its store, none of which blocks the loop once the run has begun."""

from collections.abc import Collection, Sequence
from math import inf
from time import monotonic

import trio
from msgspec.structs import replace

from touchline.arbiter.play import Played
from touchline.players.entrant import Entrant
from touchline.store.database import Result, Store
from touchline.store.description import Description, Member

from .agreement import agree
from .config.settings import League
from .formats.ladder import Ladder, LadderRatings
from .membership import Membership
from .reports.report import Reporter
from .schedule import sides

_LOOK_EVERY = 0.25
_SLOW_SECONDS = 5.0
_RATING_SHARE = 0.05  # The largest share of the time that goes to a ladder's ratings.


class Bookkeeper:
    """Keeps the stored description, members and games current. With no store it keeps nothing."""

    def __init__(self, league: League, store: Store | None) -> None:
        """Blocks. Raises UserError if the store holds another league."""
        self.store = store
        self.members = store.members() if store else []
        """As the last run left them."""
        last_played: dict[str, str | None] = {}
        for game in store.all_results() if store else ():
            for name, version in sides(game):
                last_played[name] = last_played.get(name) if version is None else version
        self.versions = {bot.name: bot.version for bot in self.members if bot.version}
        """Each bot's newest, as far as it is known."""
        if league.versions == "separate":  # Here even an empty version counts as one.
            self.versions = {n: v for n, v in last_played.items() if v is not None} | self.versions
        stored = store.description() if store else Description()
        self.description = agree(league, stored, self.members, last_played)
        self._is_stale = False
        self._writing = trio.Lock()
        self._writing_since = inf

    def open(self, membership: Membership) -> None:
        """Store the league as it is asked for, so that it can be seen while its bots are built."""
        self._membership = membership
        if not self.store:
            return
        can_be_joined = not (
            self.description.sprt or self.description.format in ("knockout", "tuning")
        )
        if can_be_joined:
            membership.roster.keep = self._keep_newcomer
        self.store.describe(self.description)
        if self.description.format != "knockout":  # Who is in that depends on the bots' checks.
            self.store.put_members(membership.members(), whole=True)

    def trouble(self) -> str | None:
        is_slow = monotonic() - self._writing_since > _SLOW_SECONDS
        return "games wait for the database, which is locked or slow" if is_slow else None

    def notice(self) -> None:
        """Some bot's state may have changed."""
        self._is_stale = True

    async def agree(self, league: League, veterans: Collection[str]) -> Description:
        """The description that a reload would give. Raises UserError."""
        members = await trio.to_thread.run_sync(self.store.members) if self.store else []
        description = agree(league, self.description, members, veterans)
        return replace(description, seeds=self.description.seeds)

    async def describe(self, description: Description) -> None:
        self.description = description
        if self.store:
            await trio.to_thread.run_sync(self.store.describe, description)
            await self._put_members()

    async def add(self, games: Sequence[Played]) -> list[Result]:
        if not self.store:
            return []
        self._writing_since = monotonic()
        try:
            rows = [(game.record, game.notes) for game in games]
            return await trio.to_thread.run_sync(self.store.add_all, rows)
        finally:
            self._writing_since = inf

    async def keep_current(self) -> None:
        """Store the bots' states a few times a second, and notice a database that has gone."""
        while self.store:
            await trio.sleep(_LOOK_EVERY)
            await trio.to_thread.run_sync(self.store.check, abandon_on_cancel=True)
            if self._is_stale:
                await self._put_members()

    async def close(self) -> None:
        """Store the bots' final states and versions."""
        if self.store:
            await self._put_members()

    async def keep_rating(self, ladder: Ladder) -> None:
        """Give a ladder the store's ratings, as often as that stays cheap."""
        assert self.store
        reporter = Reporter(self.store)
        while True:
            began = monotonic()
            rows = (await trio.to_thread.run_sync(reporter.refresh, abandon_on_cancel=True)).rows
            ladder.ratings = LadderRatings(
                {row.name: row.elo for row in rows}, {row.name: row.elo_err95 for row in rows}
            )
            await trio.sleep(max(2 * _LOOK_EVERY, (monotonic() - began) / _RATING_SHARE))

    async def _put_members(self) -> None:
        async with self._writing:
            self._is_stale = False
            await self._put(self._membership.members(), whole=True)

    async def _keep_newcomer(self, bot: Entrant) -> None:
        member = replace(self._membership.attendance.member(bot), joined=True)
        async with self._writing:
            await self._put([member], whole=False)

    async def _put(self, members: list[Member], *, whole: bool) -> None:
        if store := self.store:
            await trio.to_thread.run_sync(lambda: store.put_members(members, whole=whole))

"""Putting a league into effect: when its run begins, and again at each reload."""

from collections.abc import Collection

import trio
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.log import logger

from . import reloading
from .admission import Admission, causes_of, refuse_the_broken
from .bookkeeper import Bookkeeper
from .config.settings import League
from .executors.placement import Placement
from .membership import Membership
from .seeding import qualifiers, seeding_order, with_fixed_seeds


class Loader:
    """Checks a league's bots, and then brings a run's members, store and executor into line."""

    def __init__(
        self,
        books: Bookkeeper,
        members: Membership,
        admission: Admission,
        executor: Placement,
        jobs: int | None,
    ) -> None:
        """`jobs` is the number asked for. It holds until a reload changes the league's own."""
        self._books, self._members = books, members
        self._admission, self._executor, self._jobs = admission, executor, jobs
        self._attendance = members.attendance
        self._attendance.jobs = executor.jobs

    async def begin(self) -> bool:
        """Check the bots, and give a new knockout its seeds. Raises UserError.

        Returns whether the schedule must be read again, as it must after new seeds or versions.
        """
        league, description = self._members.league, self._books.description
        must_seed = league.format == "knockout" and not description.seeds
        order = await trio.to_thread.run_sync(seeding_order, league) if must_seed else ()
        playing = with_fixed_seeds(league, description.seeds, self._books.members)
        candidates = await self._admission.examine(playing, self._attendance.jobs)
        if must_seed:
            candidates = qualifiers(candidates, order, league.top)
            seeds = (each.bot.name for each in candidates if not (each.cause or each.bot.paused))
            description = replace(description, seeds=tuple(seeds))
        versions = self._attendance.versions.copy()
        self._members.admit(league, candidates)
        await self._books.describe(description)
        refuse_the_broken(league, candidates)
        for cause in causes_of(league, candidates):
            logger().warning("a bot cannot play, and is left out", cause=cause)
        sound = self._members.roster.keys() - self._attendance.broken.keys()
        require_two(league, len(description.seeds if must_seed else sound))
        self._say_who_is_awaited()
        has_new_versions = league.versions == "separate" and versions != self._attendance.versions
        return must_seed or has_new_versions

    async def reload(self, league: League, veterans: Collection[str]) -> list[str]:
        """Go on under this league, and say what has changed. After a UserError, nothing has.

        `veterans` are the bots that have played.
        """
        members, old, roster = self._members, self._members.league, self._members.roster
        reloading.require_reloadable(old, league)
        require_two(league, len({*league.names, *roster.joined}))
        members.check_remote_options(league)
        description = await self._books.agree(league, veterans)
        playing = with_fixed_seeds(league, description.seeds, members.members())
        candidates = await self._admission.examine(playing, self._attendance.jobs)
        refuse_the_broken(league, candidates)
        jobs = self._jobs if league.jobs == old.jobs else league.jobs
        self._executor.resize(jobs, members.expected(league), league.terms)

        # From here on, nothing is refused.
        old_bots = dict(roster)
        self._jobs, self._attendance.jobs = jobs, self._executor.jobs
        members.admit(league, candidates)
        changes = [
            *reloading.changed_settings(old, league),
            *reloading.changed_bots(old_bots, roster),
            *reloading.latecomers(old, league, roster),
            *(f"cannot play: {cause}" for cause in causes_of(league, candidates)),
        ]
        with trio.CancelScope(shield=True):
            await self._books.describe(description)
        return changes

    def _say_who_is_awaited(self) -> None:
        roster = self._members.roster
        active = [name for name in roster if not self._attendance.is_resting(name)]
        if self._members.league.format == "ladder" and len(active) < 2:
            logger().info("the ladder waits until it has two bots that can play")
        if remote := sorted(bot.name for bot in roster.values() if bot.remote):
            logger().info("remote bots play once they call in", bots=remote)


def require_two(league: League, bots: int) -> None:
    """Raise UserError if there are too few bots. A ladder can wait for more."""
    if bots < 2 and league.format != "ladder":
        raise UserError(f"a league needs two bots that can play, and has {bots}")

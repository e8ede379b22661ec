"""Making a roster's bots ready to seat: folders are built, and sandboxes keep secrets hidden."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from touchline.league.config.builds import BuildFailed, Builds
from touchline.league.config.settings import BUILD_TIME, League
from touchline.league.config.submissions_privacy import conceal
from touchline.log import logger
from touchline.nurseries import together
from touchline.players.entrant import Entrant

from .daemon import Daemon


async def build(builds: Builds, bot: Entrant, seconds: float = BUILD_TIME) -> Entrant:
    """Raises BuildFailed. The bot forgets its folder, so that no match builds it again."""
    return replace((await builds.build(bot, seconds)).bot, folder=None)


async def enter_league(daemon: Daemon, league: League, secrets: Sequence[Path | None]) -> None:
    """Put a league file's bots on the roster, but for any that cannot be built."""

    async def enter(bot: Entrant) -> None:
        try:
            daemon.roster.put(await build(daemon.builds, bot, league.build_time))
        except BuildFailed as failure:
            logger().warning("a bot is left off the roster", cause=str(failure))

    private = (*league.private_paths, *secrets)
    async with together() as nursery:
        for bot in conceal(league.bots, league.db, private):
            nursery.start_soon(enter, bot)

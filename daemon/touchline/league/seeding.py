"""Who plays in a knockout, and in which order of seeds."""

from collections.abc import Sequence

from msgspec.structs import replace

from touchline.errors import UserError
from touchline.log import logger
from touchline.store.description import Member

from .admission import Candidate
from .config.settings import League
from .reports.report import report_of
from .reports.source import open_store


def seeding_order(league: League) -> list[str]:
    """The league's bots, the best first. Blocks. Raises UserError."""
    if not league.seeding:
        return league.names
    with open_store(league.seeding, logger().warning) as store:
        report = report_of(store)
    if not report.games:
        raise UserError(f"seeding: {league.seeding} has no games yet; run that league first")
    ranks = {row.name: rank for rank, row in enumerate(report.rows) if row.games}
    if ranks.keys().isdisjoint(league.names):
        raise UserError(f"seeding: none of this league's bots has played in {league.seeding}")
    return sorted(league.names, key=lambda name: ranks.get(name, len(report.rows)))


def qualifiers(
    candidates: Sequence[Candidate], order: Sequence[str], top: int | None
) -> list[Candidate]:
    """The `top` best that can play, in order, with the broken and paused that they passed over."""
    by_name = {each.bot.name: each for each in candidates}
    chosen, places = [], top or len(order)
    for each in map(by_name.__getitem__, order):
        if places:
            chosen.append(each)
            places -= not (each.cause or each.bot.paused)
    return chosen


def with_fixed_seeds(league: League, seeds: Sequence[str], members: Sequence[Member]) -> League:
    """Once a knockout has its seeds, it has only them and those that they passed over."""
    if not seeds:
        return league
    listed = {bot.name: bot for bot in league.bots}
    names = dict.fromkeys([*(bot.name for bot in members if bot.state != "removed"), *seeds])
    return replace(league, bots=tuple(listed[name] for name in names if name in listed))

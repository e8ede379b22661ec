"""Who plays in a knockout, and in which order of seeds."""

from collections.abc import Sequence

from touchline.errors import UserError
from touchline.log import logger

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
    """The best so many that can play, in order, and any above the last of them that cannot."""
    by_name = {each.bot.name: each for each in candidates}
    chosen, places = [], top or len(order)
    for each in map(by_name.__getitem__, order):
        if places:
            chosen.append(each)
            places -= not (each.cause or each.bot.paused)
    return chosen

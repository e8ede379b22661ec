"""The other orders that standings can have: by points, and by a knockout's places.

Each sort is stable and starts from the order by Elo, which therefore breaks the last tie.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..standings import Entry, Row, Standings, numbered

BYE_POINTS = 2.0  # A won meeting.


def with_byes(standings: Standings, byes: Iterable[str]) -> Standings:
    """Add the points for rounds that were sat out, to each bot's newest version."""
    counts = Counter(byes)
    rows = (
        row._replace(points=row.points + BYE_POINTS * counts[row.name]) if row.rank else row
        for row in standings.all_versions
    )
    return numbered(rows, standings.groups, standings.cells)


def by_points(standings: Standings, *, swiss: bool) -> Standings:
    tiebreak = buchholz(standings) if swiss else _among_the_tied(standings)
    rows = sorted(standings.all_versions, key=lambda row: (-row.points, -tiebreak[row.entry]))
    return numbered(rows, standings.groups, standings.cells)


def by_places(standings: Standings, places: Mapping[str, int]) -> Standings:
    """Bots that went out in the same stage share a rank. Any that took no part come last."""

    def placed(row: Row) -> Row:
        return row._replace(rank=places.get(row.name, len(places) + 1)) if row.rank else row

    rows = sorted(map(placed, standings.all_versions), key=lambda row: (not row.rank, row.rank))
    return standings._replace(rows=[row for row in rows if row.rank], all_versions=rows)


def buchholz(standings: Standings) -> defaultdict[Entry, float]:
    """The points of each bot's opponents, once for each meeting."""
    points = _points(standings)
    sums: defaultdict[Entry, float] = defaultdict(float)
    for (black, white), score in standings.cells.items():
        meetings = sum(score) / 2
        sums[black] += points[white] * meetings
        sums[white] += points[black] * meetings
    return sums


def _among_the_tied(standings: Standings) -> defaultdict[Entry, float]:
    """Each bot's points against those that have the same total."""
    points = _points(standings)
    sums: defaultdict[Entry, float] = defaultdict(float)
    for (black, white), score in standings.cells.items():
        if points[black] == points[white]:
            sums[black] += score.points
            sums[white] += score.flipped().points
    return sums


def _points(standings: Standings) -> defaultdict[Entry, float]:
    return defaultdict(float, {row.entry: row.points for row in standings.all_versions})

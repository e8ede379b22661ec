"""Statistics in words, and rows for a spreadsheet."""

import csv
import sys
from collections.abc import Iterable

from touchline.stats.elo import Estimate
from touchline.stats.sprt import LOWER, UPPER, Sprt


def with_error(value: float | None, error: float | None, digits: int = 2) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.{digits}f} +/- " + ("undefined" if error is None else f"{error:.{digits}f}")


def describe_estimate(figures: Estimate) -> str:
    superiority = "undefined" if figures.los_pct is None else f"{figures.los_pct:.2f}%"
    return (
        f"Elo {with_error(figures.elo, figures.elo_err95)}, "
        f"normalized Elo {with_error(figures.nelo, figures.nelo_err95)}, "
        f"likelihood of superiority {superiority}"
    )


def describe_sprt(sprt: Sprt, llr: float | None) -> str:
    verdict = sprt.verdict(llr)
    return (
        f"SPRT [{sprt.elo0:g}, {sprt.elo1:g}] {sprt.model}: "
        f"LLR {'undefined' if llr is None else f'{llr:z.2f}'} ({LOWER:.2f}, {UPPER:.2f}), "
        + (f"{verdict} accepted" if verdict else "no verdict yet")
    )


def write_csv(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(headings)
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell

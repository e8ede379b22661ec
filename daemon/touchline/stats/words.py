"""Statistics as a person reads them."""

from collections.abc import Sequence

from .elo import bound, estimate
from .sprt import LOWER, UPPER, Sprt


def counted(number: int, noun: str) -> str:
    """Such as `1 game` or `2 games`."""
    return f"{number} {noun}{'s' * (number != 1)}"


def with_error(value: float | None, error: float | None, digits: int = 2) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.{digits}f} +/- " + ("undefined" if error is None else f"{error:.{digits}f}")


def describe_elo(counts: Sequence[int], digits: int = 2) -> str:
    """The first bot's lead with its interval; in or near a sweep, with a one-sided bound."""
    figures = estimate(counts)
    if figures.elo_err95 is not None or not (limit := bound(counts)):
        return with_error(figures.elo, figures.elo_err95, digits)
    if figures.elo is not None and (limit.elo > 0) != limit.is_lower:  # It shows no lead.
        return f"{figures.elo:z.{digits}f} (these results give no interval)"
    side = f"at {'least' if limit.is_lower else 'most'} {limit.elo:z.{digits}f}"
    side += " with 95% confidence"
    return side if figures.elo is None else f"{figures.elo:z.{digits}f} ({side})"


def describe_estimate(counts: Sequence[int]) -> str:
    figures = estimate(counts)
    parts = [f"Elo {describe_elo(counts)}"]
    if figures.nelo is not None:
        parts.append(f"normalized Elo {with_error(figures.nelo, figures.nelo_err95)}")
    if figures.los_pct is not None:
        parts.append(f"likelihood of superiority {figures.los_pct:.2f}%")
    return ", ".join(parts)


def describe_sprt(sprt: Sprt, llr: float | None) -> str:
    verdict = sprt.verdict(llr)
    return (
        f"SPRT [{sprt.elo0:g}, {sprt.elo1:g}] {sprt.model}: "
        f"LLR {'undefined' if llr is None else f'{llr:z.2f}'} ({LOWER:.2f}, {UPPER:.2f}), "
        + (f"{verdict} accepted" if verdict else "no verdict yet")
    )

"""A report in sentences, the same in the terminal and on the page."""

from collections.abc import Iterable, Iterator, Sequence

from touchline.stats.words import counted, describe_estimate, describe_sprt, with_error
from touchline_protocol.messages import shorten

from ..standings import Entry
from .report import Duel, Report

VARY_THE_OPENINGS = "they make intervals too narrow, so vary the openings, e.g. with random:4"

_MOST_NAMED = 8
# Less waiting than this is ordinary on any machine.
_STARVED_SHARE = 0.1
_STARVED_SECONDS = 0.1
_FROZEN_SECONDS = 0.05


def terms(report: Report) -> str:
    """The game, the clock and the seeds, as the games were played."""
    history = report.played_under or [report.description]
    parts = [history[0].game, history[0].time] if history[0].game else []
    if seeds := _distinct(str(each.seed) for each in history if each.seed is not None):
        parts.append(f"seed {', then '.join(seeds)}")
    if any(openings := _distinct(each.openings for each in history)):
        parts.append(f"openings {', then '.join(each or 'none' for each in openings)}")
    return "; ".join(parts)


def duel_lines(duel: Duel, *, rated: bool) -> Iterator[str]:
    wins, draws, losses = duel.score
    yield f"{duel.first} v {duel.second}: +{wins} ={draws} -{losses}"
    if rated:
        yield f"Pairs scoring 0 to 2: {' '.join(map(str, duel.pairs))}"
        yield describe_estimate(duel.pairs)
    if trial := duel.trial:
        yield f"{describe_sprt(trial.sprt, trial.llr)}, after {counted(trial.pairs, 'pair')}"


def stage_name(ties: int) -> str:
    """Of a knockout's stage that has so many ties, byes among them."""
    return {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}.get(ties, f"Round of {2 * ties}")


def facts(report: Report) -> Iterator[str]:
    """How the games went, beyond the standings."""
    seen = report.observations
    black, draws, white = report.colours
    yield f"By colour: Black won {black}, White won {white}, {draws} drawn"
    yield f"Endings: {', '.join(f'{why} {n}' for why, n in seen.reasons.most_common())}"
    if report.duel and (margins := seen.margins.get(report.duel.first)):
        mean = f"{margins.mean:z.1f}"
        if margins.err95 is not None:
            mean = with_error(margins.mean, margins.err95, 1)
        yield (
            f"Margins: {report.duel.first} led by {mean} on average, from {margins.least:zg} to"
            f" {margins.most:zg}, in {counted(margins.games, 'counted game')}"
        )
    forfeits = (f"{bot} {why} {n}" for (bot, why), n in report.forfeits.items())
    yield f"Forfeits: {', '.join(forfeits) or 'none'}"
    if seen.calls or any(each.adjudicate for each in report.played_under):
        checked = "no call has been checked by playing its game out"
        if seen.calls:
            checked = (
                f"{seen.wrong_calls} of {counted(seen.calls, 'call')} in games that were played"
                " out would have been wrong"
            )
        yield f"Adjudication: ended {counted(seen.reasons['adjudicated'], 'game')}; {checked}"
    if not seen.duplicates:
        yield "Duplicate games: 0"


def warnings(report: Report) -> Iterator[str]:
    """Reasons to trust the figures less."""
    seen = report.observations
    if seen.duplicates:
        yield f"Duplicate games: {seen.duplicates}; {VARY_THE_OPENINGS}"
    if len(groups := report.standings.groups) > 1:
        within = _some([_some(list(map(_label, group)), " ") for group in groups], "; ")
        yield f"The results do not connect all bots, so ratings compare only within: {within}"
    for name, versions in report.mixed_versions.items():
        listed = _some([shorten(version, 60) or "none" for version in versions], ", ")
        yield (
            f"Warning: {name} has played under {len(versions)} versions ({listed}), which share"
            ' one rating; versions = "separate" rates each by itself'
        )
    if starved := list(_starved(report)):
        yield (
            f"Warning: bots were starved of CPU: {_some(starved, '; ')}."
            " Play fewer games at once, or on a quieter machine"
        )
    if seen.frozen_seconds >= _FROZEN_SECONDS:
        yield (
            f"The referee was frozen during games: {seen.frozen_seconds:.2f} s were forgiven,"
            " added up over the games in progress, and charged to no bot"
        )
    if gone := [row.name for row in report.removed if row.games]:
        yield f"Removed, with games that are stored but not counted: {_some(gone, ', ')}"


def _starved(report: Report) -> Iterator[str]:
    for name, used in report.observations.usage.items():
        waited, refunded = used.starved_seconds, used.refunded_seconds
        thinking = max(used.charged_seconds, waited)
        if refunded or waited >= max(_STARVED_SECONDS, _STARVED_SHARE * thinking):
            back = f", and got {refunded:.2f} s back" if refunded else ""
            yield f"{name} waited {waited:.2f} s of its {thinking:.2f} s for a core{back}"


def _label(entry: Entry) -> str:
    return f"{entry.name}@{shorten(entry.version, 60)}" if entry.version else entry.name


def _some(items: Sequence[str], separator: str) -> str:
    more = [f"and {len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
    return separator.join([*items[:_MOST_NAMED], *more])


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))

"""The league's figures in Prometheus's text format."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from touchline import __version__

from .overview import Overview
from .site import Site

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_STATES = ("ready", "playing", "absent", "paused", "broken")


class Gauges(NamedTuple):
    """What the site itself knows, read on the loop so that a thread can use it."""

    in_progress: int
    moves: int
    viewers: int

    @classmethod
    def of(cls, site: Site) -> Self:
        return cls(len(site.live), site.moves, site.audience.viewers)


def exposition(overview: Overview, gauges: Gauges) -> bytes:
    registry = CollectorRegistry()
    registry.register(_League(overview, gauges))
    ProcessCollector(registry=registry)
    return generate_latest(registry)


class _League(Collector):
    def __init__(self, overview: Overview, gauges: Gauges) -> None:
        self._overview = overview
        self._gauges = gauges

    def collect(self) -> Iterator[Metric]:
        overview, gauges = self._overview, self._gauges
        report = overview.report
        seen, rows = report.observations, report.rows
        states = Counter[str](bot.state for bot in report.status.members)
        yield _gauge("info", "The version of Touchline.", {__version__: 1}, "version")
        yield _gauge("running", "Whether a run holds the league.", overview.running)
        yield _counter("games", "Games in the standings.", report.games)
        yield _counter("endings", "Those games, by why they ended.", seen.reasons, "reason")
        yield _gauge("games_in_progress", "Games being played.", gauges.in_progress)
        yield _counter("moves", "Moves since this process started.", gauges.moves)
        yield _gauge("viewers", "Open feeds of events.", gauges.viewers)
        yield _gauge("bots", "Bots, by state.", {s: states[s] for s in _STATES}, "state")
        yield _counter("frozen_seconds", "Time that the referee stood still.", seen.frozen_seconds)
        ratings = {row.name: row.elo for row in rows if row.elo is not None}
        yield _gauge("bot_elo", "A bot's rating.", ratings, "bot")
        yield _counter("bot_games", "A bot's games.", {r.name: r.games for r in rows}, "bot")
        forfeits = {row.name: row.forfeits for row in rows}
        yield _counter("bot_forfeits", "A bot's forfeits.", forfeits, "bot")
        starved = {name: used.starved_seconds for name, used in seen.usage.items()}
        yield _counter("bot_starved_seconds", "Time that a bot waited for a core.", starved, "bot")
        if report.duel and report.duel.trial:
            yield _gauge("sprt_llr", "The log-likelihood ratio.", report.duel.trial.llr or 0)


Values = float | Mapping[str, float]
"""One value, or one for each value of a label."""


def _gauge(name: str, help: str, values: Values, label: str = "") -> Metric:
    return _family(GaugeMetricFamily, name, help, values, label)


def _counter(name: str, help: str, values: Values, label: str = "") -> Metric:
    return _family(CounterMetricFamily, name, help, values, label)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    help: str,
    values: Values,
    label: str,
) -> Metric:
    if not isinstance(values, Mapping):
        return kind(f"touchline_{name}", help, value=values)
    family = kind(f"touchline_{name}", help, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family

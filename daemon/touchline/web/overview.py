"""All that the front page says of a stored league."""

from dataclasses import dataclass

from touchline.league.reports.report import Report, Reporter
from touchline.store.database import Result, Store

_LATEST = 8


@dataclass(frozen=True, eq=False)
class Overview:
    """A league at one moment."""

    report: Report
    latest: list[Result]
    """The games that finished last, the very last first."""
    final: bool
    """Whether the run was over before this was read."""

    @property
    def running(self) -> bool:
        return self.report.status.running and not self.final


class OverviewReader:
    """Reads only what is new in a store. It blocks, and is for one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reporter = Reporter(store)
        self._overview: Overview | None = None

    def read(self, final: bool) -> Overview:
        """While nothing changes, this is the same object."""
        report, known = self._reporter.refresh(), self._overview
        if not known or report is not known.report or final != known.final:
            known = self._overview = Overview(report, self._store.latest(_LATEST), final)
        return known

"""A match that goes on until an SPRT has its verdict."""

from collections.abc import Sequence

from touchline.stats.sprt import Sprt, Trial
from touchline.store.database import Result

from ..standings import Tally
from .fixed import FixedSchedule, gauntlet
from .format import Availability, Meeting


class SequentialTest(FixedSchedule):
    """The meetings of two bots, which stop at the verdict."""

    def __init__(self, sprt: Sprt, names: Sequence[str]) -> None:
        super().__init__(gauntlet)
        self._tally = Tally(names, sprt)

    @property
    def trial(self) -> Trial:
        assert self._tally.trial
        return self._tally.trial

    def hear(self, result: Result) -> None:
        super().hear(result)
        self._tally.add(result)

    def forget(self, name: str) -> None:
        super().forget(name)
        self._tally = Tally(self._tally.names, self.trial.sprt)

    async def next(self, availability: Availability) -> Meeting | None:
        return None if self.trial.verdict else await super().next(availability)

    def is_exhausted(self) -> bool:
        return bool(self.trial.verdict) or super().is_exhausted()

"""The page's share of the daemon's tables."""

from typing import Protocol

import trio

from touchline_protocol import Failure

from .session import Connect, Session

PLACES = 32
IDLE_SECONDS = 600

_CHECK_SECONDS = 30


class Holder(Protocol):
    """A game that has a place."""

    @property
    def last_move_at(self) -> float: ...

    @property
    def clock_runs(self) -> bool: ...

    @property
    def can_be_set_aside(self) -> bool: ...

    async def set_aside(self) -> None:
        """Give the place back, and keep what is needed to go on later."""


class Places:
    """Lends each game a session of the daemon, and takes it back from games that stand still.

    A place costs a connection, a table and perhaps a bot's process. A game that is set aside costs
    none of these, so abandoned games keep nobody out.
    """

    def __init__(self, connect: Connect, nursery: trio.Nursery) -> None:
        self._connect = connect
        self._nursery = nursery
        self._loans: dict[Holder, _Loan] = {}

    async def take(self, holder: Holder) -> Session:
        """Raises Failure if there is no room, and no game can make any."""
        while True:
            try:
                session: Session = await self._nursery.start(self._lend, holder)
            except Failure:
                spare = [other for other in self._loans if other.can_be_set_aside]
                if not spare:
                    raise
                await min(spare, key=lambda other: other.last_move_at).set_aside()
            else:
                return session

    async def give_back(self, holder: Holder) -> None:
        if loan := self._loans.get(holder):
            loan.scope.cancel()
            with trio.CancelScope(shield=True):
                await loan.ended.wait()

    async def _lend(self, holder: Holder, task_status: trio.TaskStatus[Session]) -> None:
        if len(self._loans) >= PLACES:
            raise Failure("too large", f"people are playing {PLACES} games already")
        loan = self._loans[holder] = _Loan()
        try:
            async with self._connect() as session:
                task_status.started(session)
                with loan.scope:
                    await self._reclaim_when_idle(holder)
        finally:
            del self._loans[holder]
            loan.ended.set()

    async def _reclaim_when_idle(self, holder: Holder) -> None:
        while True:
            await trio.sleep(_CHECK_SECONDS)
            idle = trio.current_time() - holder.last_move_at >= IDLE_SECONDS
            if idle and holder.can_be_set_aside and not holder.clock_runs:
                self._nursery.start_soon(holder.set_aside)


class _Loan:
    def __init__(self) -> None:
        self.scope = trio.CancelScope()
        self.ended = trio.Event()

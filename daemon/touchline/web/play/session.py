"""What the page needs of the daemon, which it reaches as one more client."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from touchline.store.record import Record


class Session(Protocol):
    """One connection to the daemon, and its table `main`."""

    on_event: Callable[[dict[str, Any]], None] | None
    """Hears the table's events after `watch`."""

    async def execute(self, command: str, *args: str) -> Any:
        """Run a command as a TCP client would. Raises Failure."""

    async def start_live(self, time: str | None, times_ms: Sequence[float]) -> None:
        """As `start`, with the clocks charged for the moves that were made before."""

    def has_plain_bot(self) -> bool:
        """Whether a bot at the table leaves the decisions off the board to the referee."""

    async def publish(self, record: Record) -> int:
        """Store a finished game among the page's replays, and return its id."""


Connect = Callable[[], AbstractAsyncContextManager[Session]]

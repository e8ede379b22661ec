"""Running on trio until the work is done or a signal comes."""

import os
import signal
import threading
from collections.abc import Awaitable, Callable

import trio

from touchline.nurseries import background

_WINDING_DOWN_SECONDS = 10


def run_until_signal(work: Callable[[], Awaitable[None]]) -> int:
    """Cancel the work on SIGINT or SIGTERM. Returns the exit status: 0, or 128 + the signal."""
    status = 0

    async def main() -> None:
        async def watch() -> None:
            nonlocal status
            status = 128 + await anext(signals)
            nursery.cancel_scope.cancel()
            # Nothing may hold up a stop, not even a stdout that nobody reads.
            last_resort = threading.Timer(_WINDING_DOWN_SECONDS, os._exit, [status])
            last_resort.daemon = True
            last_resort.start()

        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with background() as nursery:
                nursery.start_soon(watch)
                await work()

    trio.run(main)
    return status

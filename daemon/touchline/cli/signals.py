"""Running on trio until the work is done or a signal comes."""

import os
import signal
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

import click
import trio

from touchline.nurseries import background

T = TypeVar("T")

_WINDING_DOWN_SECONDS = 10


def run_until_signal(work: Callable[[], Awaitable[None]]) -> int:
    """Cancel the work on SIGINT, SIGTERM or SIGHUP. Returns 0, or 128 + the signal."""
    status = 0
    stops = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        stops.append(signal.SIGHUP)

    async def main() -> None:
        async def watch() -> None:
            nonlocal status
            status = 128 + await anext(signals)
            nursery.cancel_scope.cancel()
            # Nothing may hold up a stop, not even a stdout that nobody reads.
            last_resort = threading.Timer(_WINDING_DOWN_SECONDS, os._exit, [status])
            last_resort.daemon = True
            last_resort.start()

        with trio.open_signal_receiver(*stops) as signals:
            async with background() as nursery:
                nursery.start_soon(watch)
                await work()

    trio.run(main)
    return status


def result_unless_signal(work: Callable[[], Awaitable[T]]) -> T:
    """What the work returns. A signal ends the command."""
    results = []

    async def keep_result() -> None:
        results.append(await work())

    if status := run_until_signal(keep_result):
        raise click.exceptions.Exit(status)
    return results[0]

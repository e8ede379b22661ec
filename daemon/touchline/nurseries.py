"""Nurseries whose foreseen failures can be caught with a plain `except`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from touchline.errors import TouchlineError


@asynccontextmanager
async def together() -> AsyncIterator[trio.Nursery]:
    """A nursery that raises its first TouchlineError bare, not in a group."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
    except BaseExceptionGroup as group:
        errors = [error for error in _leaves(group) if not isinstance(error, trio.Cancelled)]
        if not errors or not all(isinstance(error, TouchlineError) for error in errors[1:]):
            raise
        raise errors[0] from errors[0].__cause__


@asynccontextmanager
async def background() -> AsyncIterator[trio.Nursery]:
    """Like `together`, but the tasks are cancelled when the block ends."""
    async with together() as nursery:
        yield nursery
        nursery.cancel_scope.cancel()


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in _leaves(inner)]
    return [error]

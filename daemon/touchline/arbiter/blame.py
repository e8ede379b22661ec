"""Whose fault it is. Only a bot's fault decides a game."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio


class Blame(Exception):
    """A foreseen way to fail, with a message that a person can act on."""


class UserError(Blame):
    """Bad usage, a bad file, or a bot that cannot play this match."""


class RefereeError(Blame):
    """The referee or its machine failed. A game in progress is void."""


class Aborted(RefereeError):
    """A game was lost through nobody's play, and can simply be played again."""


class Absent(Blame):
    """A remote bot left before its game began, so the game waits for it."""


class BotFault(Blame):
    """A bot forfeits. `reason` is `time`, `illegal`, `protocol` or `crash`."""

    def __init__(self, bot: str, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.bot = bot
        self.reason = reason


@asynccontextmanager
async def together() -> AsyncIterator[trio.Nursery]:
    """A nursery that raises its first Blame bare, not in a group."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
    except BaseExceptionGroup as group:
        errors = [error for error in _leaves(group) if not isinstance(error, trio.Cancelled)]
        if not errors or not all(isinstance(error, Blame) for error in errors[1:]):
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

"""Serving the client on stdin and stdout."""

import os
import select
from contextlib import suppress

from touchline.errors import RefereeError
from touchline.processes.channel import Channel

from .commands import REFEREE
from .connection import Connection
from .daemon import Daemon
from .session import open_session


class _StandardChannel(Channel):
    """Asks before it reads or writes, since the descriptors must stay blocking for their owner.

    A file is always ready, so it is never waited for, which trio could not do.
    """

    def read(self) -> bytes | None:
        return os.read(0, 1 << 16) if select.select([0], [], [], 0)[0] else None

    def write(self, data: bytes) -> int:
        return os.write(1, data[: select.PIPE_BUF]) if select.select([], [1], [], 0)[1] else 0

    def _release(self) -> None:
        """They are not ours to close."""


def _nobody_reads() -> bool:
    """Or a long `match_wait` would outlive the program that asked for it."""
    poll = select.poll()
    poll.register(1, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))


async def serve_stdio(daemon: Daemon) -> None:
    """Return after the last reply, or once nobody reads them."""
    try:
        with suppress(ConnectionError):
            async with open_session(daemon, REFEREE, trusted=True) as session:
                channel = _StandardChannel(0, 1)
                await Connection(channel, session, is_gone=_nobody_reads).serve()
    except TimeoutError as error:
        raise RefereeError(f"dropped the client on stdin: {error}") from None
    except OSError as error:
        raise RefereeError(f"cannot use stdin and stdout: {error.strerror}") from None

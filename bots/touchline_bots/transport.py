"""Carrying a conversation over stdin and stdout, or over TCP."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import BinaryIO

from touchline_protocol.codec import answerer
from touchline_protocol.messages import Failure

from .conversation import RUNS_THE_BOT, Conversation

_CHUNK = 1 << 16


def is_piped() -> bool:
    """Whether stdin and stdout are both pipes, as they are under a referee."""
    try:
        return all(stat.S_ISFIFO(os.fstat(stream).st_mode) for stream in (0, 1))
    except OSError:
        return False


@cache
def claim_stdout() -> BinaryIO:
    """Keep stdout for replies. Whatever else is printed, even by C code, goes to stderr."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout.flush()  # What was printed earlier is still in the buffer, if stdout is a pipe.
    sys.stdout = sys.stderr
    return replies


def serve(conversation: Conversation, listen: str | None) -> None:
    try:
        if listen is None:
            with suppress(BrokenPipeError), claim_stdout() as replies:
                _converse(conversation, lambda: os.read(0, _CHUNK), replies)
        else:
            _listen(conversation, listen)
    except KeyboardInterrupt:
        sys.exit(130)


def _converse(conversation: Conversation, receive: Callable[[], bytes], replies: BinaryIO) -> None:
    data = receive()
    codec = answerer(data)
    while True:
        for request in codec.read(data):
            if request.command in RUNS_THE_BOT:
                replies.flush()  # Or a hang here would be blamed on an earlier request.
            try:
                replies.write(codec.succeed(request, conversation.answer(request)))
            except Failure as failure:
                replies.write(codec.fail(request, failure))
            if conversation.finished:
                break
        replies.flush()
        if conversation.finished or codec.broken or not data:
            return
        data = receive()


def _listen(conversation: Conversation, where: str) -> None:
    import signal
    import socket

    from touchline_protocol.address import Address

    try:
        address = Address.parse(where)
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        listener = socket.create_server(address, family=family)
    except (ValueError, OSError) as error:
        print(f"cannot listen: {error}", file=sys.stderr)
        sys.exit(2)
    print(f"listening on {Address(*listener.getsockname()[:2])}", file=sys.stderr, flush=True)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system reaps the children.
    while True:
        with listener.accept()[0] as link:
            # A process for each connection: games at once share no state and no interpreter lock.
            if os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                with suppress(ConnectionError), link.makefile("wb") as replies:
                    _converse(conversation, lambda: link.recv(_CHUNK), replies)
                sys.exit()

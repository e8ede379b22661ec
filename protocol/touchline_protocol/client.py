"""A blocking client for programs that embed the referee."""

import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Any, Self

from .messages import Argument, Event, Failure, ProtocolError, Reply

_CHUNK = 1 << 16
LARGEST_REPLY = 1 << 30
OWN_REFEREE = (sys.executable, "-P", "-m", "touchline", "serve")

# Sockets, processes and msgpack are imported where they are used: every kit bot imports this
# package, and needs none of them to start.


class Client:
    """One connection to a referee; get one from `spawn` or `connect`. It is not thread-safe.

    A refused request raises `Failure`, and a lost connection raises `ProtocolError`.
    """

    def __init__(
        self,
        send: Callable[[bytes], object],
        receive: Callable[[], bytes],
        cleanup: ExitStack,
        source: int = -1,
    ) -> None:
        """`source` is the descriptor that `receive` reads, which `next_event` waits on."""
        from .packed import PackedAsker

        self._send = send
        self._receive = receive
        self._cleanup = cleanup
        self._source = source
        self._events: deque[Event] = deque()
        self._asker = PackedAsker(LARGEST_REPLY, self._events.append)
        self._open = True

    @classmethod
    def spawn(cls, command: Sequence[str] | None = None) -> Self:
        """Start a referee of your own: by default, `touchline serve` from this installation."""
        import os
        from subprocess import PIPE, Popen

        command = command or OWN_REFEREE
        cleanup = ExitStack()
        process = cleanup.enter_context(Popen(command, stdin=PIPE, stdout=PIPE))
        cleanup.callback(process.terminate)  # It may be busy with a request that was abandoned.
        requests, replies = process.stdin, process.stdout
        assert requests and replies

        def send(data: bytes) -> None:
            requests.write(data)
            requests.flush()

        return cls(send, lambda: os.read(replies.fileno(), _CHUNK), cleanup, replies.fileno())

    @classmethod
    def connect(cls, host: str, port: int, *, timeout: float | None = None) -> Self:
        """Connect to `touchline serve --listen`, and wait at most `timeout` seconds a reply."""
        import socket

        cleanup = ExitStack()
        link = cleanup.enter_context(socket.create_connection((host, port), timeout))
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return cls(link.sendall, lambda: link.recv(_CHUNK), cleanup, link.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Hang up, and stop the referee if this client started it."""
        self._open = False
        with suppress(BrokenPipeError):
            self._cleanup.close()

    def call(self, command: str, *args: Argument) -> Any:
        """Run any command, and return its typed result."""
        self._check_open()
        request = self._asker.ask([(command, *args)])
        try:
            ok, value = self._exchange(request)
        except BaseException:
            self.close()  # A late reply would be taken for that of the next request.
            raise
        if not ok:
            raise Failure.parse(value)
        return value

    def next_event(self, timeout: float | None = None) -> Event | None:
        """The oldest unread event of whatever is watched, or None if none comes in time."""
        began = monotonic()
        while not self._events:
            self._check_open()
            left = None if timeout is None else max(0.0, began + timeout - monotonic())
            if not _has_data(self._source, left):
                return None
            try:
                self._read()
            except ProtocolError:
                self.close()
                raise
        return self._events.popleft()

    def _check_open(self) -> None:
        if not self._open:
            raise ProtocolError("the connection is closed")

    def _exchange(self, request: bytes) -> Reply:
        try:
            self._send(request)
        except ConnectionError:
            pass  # If it hung up on the request, it said why first.
        except OSError as error:
            raise ProtocolError(f"the connection failed: {error}") from error
        while not (replies := self._read()):
            pass
        return replies[0]

    def _read(self) -> list[Reply]:
        try:
            data = self._receive()
        except OSError as error:
            raise ProtocolError(f"the connection failed: {error}") from error
        if not data:
            raise ProtocolError("the referee closed the connection")
        return self._asker.read(data)

    def new_game(self, name: str, **options: int | str) -> None:
        """Start a game; options that are not named take their defaults."""
        self.call("game", name, *(f"{key}={value}" for key, value in options.items()))

    def play(self, who: str, move: str) -> None:
        self.call("play", who, move)

    def is_legal(self, who: str, move: str) -> bool:
        return bool(self.call("is_legal", who, move))

    def undo(self) -> None:
        self.call("undo")

    def seat(self, who: str, bot: str) -> None:
        """Choose the roster bot that `genmove` asks for this player."""
        self.call("seat", who, bot)

    def genmove(self, who: str) -> str:
        """Have the seated bot move, and return the move."""
        return str(self.call("genmove", who))

    def legal_moves(self) -> list[str]:
        return list(self.call("legal_moves"))

    def state(self) -> dict[str, Any]:
        return dict(self.call("state"))

    def showboard(self) -> str:
        return str(self.call("showboard"))

    def final_score(self) -> str:
        return str(self.call("final_score"))

    def record(self) -> dict[str, Any]:
        return dict(self.call("record"))

    def load(self, record: Mapping[str, Any]) -> None:
        self.call("load", dict(record))


def _has_data(descriptor: int, timeout: float | None) -> bool:
    import selectors

    with selectors.DefaultSelector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        return bool(selector.select(timeout))

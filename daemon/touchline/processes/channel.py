"""Two-way byte channels over pipes and sockets.

These are not trio streams, because a fair clock needs what those cannot do: look, without
waiting or yielding, at what has arrived by now.
"""

import fcntl
import os
import select
import socket
import ssl
import sys
import termios
from abc import ABC, abstractmethod
from contextlib import suppress
from time import monotonic

import trio

_CHUNK = 1 << 16
_AWAKE_SECONDS, _CROWDED_SECONDS, _BACK_OFF = 0.0002, 0.001, 20
_QUICKACK = getattr(socket, "TCP_QUICKACK", 0)
_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class Channel(ABC):
    """A pair of descriptors, whose `read` and `write` never wait."""

    def __init__(self, source: int, sink: int) -> None:
        self.source = source
        self.sink = sink
        self.closed = False
        self._sleeps_until = 0.0
        self._poller = select.poll()
        self._poller.register(source, select.POLLIN)

    def is_readable(self) -> bool:
        """Whether `read` may have something."""
        return self.closed or bool(self._poller.poll(0))

    def wait_an_instant(self) -> bool:
        """Block the thread for about a millisecond or less. Says whether `read` may have something.

        To fall asleep and be woken takes longer than an instant reply does. So at first it stays
        awake, and only offers its core to others. It stops that for a while if they keep the core.
        """
        poll = self._poller.poll
        if (began := monotonic()) > self._sleeps_until:
            while not (ready := poll(0)) and monotonic() < began + _AWAKE_SECONDS:
                os.sched_yield()
            if (waited := monotonic() - began) > _CROWDED_SECONDS:
                self._sleeps_until = began + _BACK_OFF * waited
            if ready:
                return True
        return self.closed or bool(poll(1))

    @abstractmethod
    def read(self) -> bytes | None:
        """What has arrived: None for nothing yet, and empty once the other end is gone."""

    @abstractmethod
    def write(self, data: bytes) -> int:
        """Write what fits, and say how much. Raises OSError once the other end is gone."""

    def unread(self) -> int | None:
        """How many written bytes the other end has yet to read, if that can be told."""
        return None

    @abstractmethod
    def _release(self) -> None: ...

    async def receive(self) -> bytes:
        """Wait for `read` to have something."""
        await trio.lowlevel.checkpoint()
        while (data := self.read()) is None:
            with suppress(trio.ClosedResourceError):
                await trio.lowlevel.wait_readable(self.source)
        return data

    async def send(self, data: bytes, patience: float = float("inf")) -> None:
        """Write it all. Raises OSError, also after `patience` seconds of no progress."""
        while data := data[self.write(data) :]:
            with trio.move_on_after(patience) as waiting, suppress(trio.ClosedResourceError):
                await trio.lowlevel.wait_writable(self.sink)
            if waiting.cancelled_caught:
                raise TimeoutError(f"nothing was read for {patience:g} s")

    def wake(self) -> None:
        """End a wait for `source` with ClosedResourceError, at no cost to waits that end well."""
        if not self.closed:
            trio.lowlevel.notify_closing(self.source)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            trio.lowlevel.notify_closing(self.source)
            trio.lowlevel.notify_closing(self.sink)
            self._release()


class PipeChannel(Channel):
    """Owns two pipe ends."""

    def __init__(self, source: int, sink: int) -> None:
        super().__init__(source, sink)
        os.set_blocking(source, False)
        os.set_blocking(sink, False)

    def read(self) -> bytes | None:
        try:
            return b"" if self.closed else os.read(self.source, _CHUNK)
        except BlockingIOError:
            return None

    def write(self, data: bytes) -> int:
        if self.closed:
            raise BrokenPipeError
        try:
            return os.write(self.sink, data)
        except BlockingIOError:
            return 0

    def unread(self) -> int | None:
        if self.closed or sys.platform != "linux":  # Elsewhere only a pipe's read end can tell.
            return None
        return int.from_bytes(fcntl.ioctl(self.sink, termios.FIONREAD, bytes(4)), sys.byteorder)

    def _release(self) -> None:
        os.close(self.source)
        os.close(self.sink)


class SocketChannel(Channel):
    """Owns a TCP socket."""

    def __init__(self, link: socket.socket) -> None:
        super().__init__(link.fileno(), link.fileno())
        self.socket = link
        link.setblocking(False)
        with suppress(OSError):  # The peer may be gone already, which `read` will tell.
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
            if hasattr(socket, "TCP_KEEPIDLE"):  # Notice a vanished peer in a minute or so.
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 30)
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 5)

    @classmethod
    async def connect(cls, host: str, port: int) -> "SocketChannel":
        try:
            stream = await trio.open_tcp_stream(host, port)
        except OSError as error:
            attempts = error.__cause__  # trio's own message leaves the cause out.
            if isinstance(attempts, ExceptionGroup):
                raise OSError(os.strerror(getattr(attempts.exceptions[0], "errno", 0))) from None
            raise
        return cls(socket.socket(fileno=stream.socket.detach()))

    async def start_tls(self, context: ssl.SSLContext, server_name: str | None = None) -> None:
        """As the client if the server is named, or else as the server. Raises OSError."""
        self.socket = secure = context.wrap_socket(
            self.socket,
            server_side=server_name is None,
            server_hostname=server_name,
            do_handshake_on_connect=False,
        )
        while True:
            try:
                return secure.do_handshake()
            except ssl.SSLWantReadError:
                await trio.lowlevel.wait_readable(self.source)
            except ssl.SSLWantWriteError:
                await trio.lowlevel.wait_writable(self.sink)

    def read(self) -> bytes | None:
        try:
            if _QUICKACK:
                # A peer without TCP_NODELAY holds its next reply until we acknowledge the last,
                # which the system would put off for 40 ms, all on the bot's clock.
                # Linux clears this flag again, so it is set for each read.
                self.socket.setsockopt(socket.IPPROTO_TCP, _QUICKACK, True)
            return self.socket.recv(_CHUNK)
        except _NOT_YET:
            return None
        except OSError:
            return b""

    def write(self, data: bytes) -> int:
        try:
            return self.socket.send(data[:_CHUNK])
        except _NOT_YET:
            return 0

    def _release(self) -> None:
        self.socket.close()

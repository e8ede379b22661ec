"""The page's sockets.

Hypercorn's trio worker speaks HTTP on each connection, but the connections are accepted here.
`hypercorn.trio.serve` takes any number of them, cannot be cancelled while a viewer is not reading,
and lets an error in one of them end the whole program.
"""

import socket
from collections.abc import Sequence
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.logging import Logger
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework, ConnectionState

from touchline.log import logger

from .app import build_app
from .guard import Guard
from .site import Site

MOST_CONNECTIONS = 512
STALL_SECONDS = 30

_SEND_BUFFER = 64 * 1024  # left to itself, the kernel queues megabytes for a slow viewer


async def serve_page(site: Site, listener: socket.socket, hosts: Sequence[str] = ()) -> None:
    """Serve the page on a listening socket until cancelled. `hosts` are more names for it."""
    config = Config.from_mapping(
        errorlog=None, logger_class=_Log, include_server_header=False, h2_max_concurrent_streams=4
    )
    context = WorkerContext(max_requests=None)
    connections: set[_Connection] = set()

    async def attend(stream: trio.SocketStream) -> None:
        if len(connections) >= MOST_CONNECTIONS:
            return
        connections.add(connection := _Connection(stream))
        server = TCPServer(app, config, context, ConnectionState({}), cast(Any, connection))
        try:
            await connection.run(server)
        except Exception:
            pass  # Hypercorn raises on some malformed requests. Our own errors go to `_Log`.
        finally:
            connections.remove(connection)

    async with trio.open_nursery() as nursery:
        guarded = Guard(build_app(site, nursery), listener.getsockname()[0], hosts)
        app = ASGIWrapper(cast(ASGIFramework, guarded))
        listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener))]
        await trio.serve_listeners(attend, listeners)


class _Log(Logger):
    async def exception(self, message: str, *args: Any, **kwargs: Any) -> None:
        logger().exception("the page could not answer a request")


class _Connection:
    """A stream that is cut off once nothing has been written to it for `STALL_SECONDS`.

    That one rule covers a request that never ends and a viewer who has stopped reading.
    """

    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self._scope = trio.CancelScope(relative_deadline=STALL_SECONDS)
        self.socket = stream.socket
        self.receive_some = stream.receive_some
        self.send_eof = stream.send_eof
        self.aclose = stream.aclose

    async def run(self, server: TCPServer) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        with self._scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._close_when_cancelled)
                await server.run()
                nursery.cancel_scope.cancel()

    async def send_all(self, data: bytes) -> None:
        for start in range(0, len(data), _SEND_BUFFER):
            await self._stream.send_all(data[start : start + _SEND_BUFFER])
            self._scope.relative_deadline = STALL_SECONDS

    async def _close_when_cancelled(self) -> None:
        # Hypercorn shields its writes from cancellation. Closing the socket ends them.
        try:
            await trio.sleep_forever()
        finally:
            self.socket.close()

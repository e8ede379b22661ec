"""Serving clients, and hosting remote bots, over TCP."""

import errno
import ipaddress
import socket
import ssl
from contextlib import suppress
from functools import partial
from pathlib import Path

import trio
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.log import logger
from touchline.nurseries import together
from touchline.processes.channel import SocketChannel
from touchline.processes.usage import DESCRIPTORS_A_BOT, descriptor_ceiling, reserve_descriptors
from touchline_protocol.address import Address
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from .connection import Connection, refusal
from .daemon import Daemon
from .session import Session, open_session

_PATIENCE_SECONDS = 30.0
_PARTING_SECONDS = 0.5
_LOOK_EVERY = 0.2
_SPARE_DESCRIPTORS = 256
_KERNEL_BACKLOG_BYTES = 1 << 17


def listen(address: Address) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server(address, family=family, backlog=4096)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise UserError(f"cannot listen on {address}: {cause}") from None


def address_of(listener: socket.socket) -> Address:
    return Address(*listener.getsockname()[:2])


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(address_of(listener).host).is_loopback


def load_certificate(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.options |= getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)  # A half-close is no error.
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        cause = "they are not a PEM certificate and its unencrypted key"
        cause = cause if isinstance(error, ssl.SSLError) else str(error.strerror)
        raise UserError(f"cannot load {certificate} and {key or 'its key'}: {cause}") from None
    return context


async def serve_tcp(
    daemon: Daemon,
    commands: CommandTable[Session],
    listener: socket.socket,
    tls: ssl.SSLContext | None = None,
) -> None:
    """Serve clients until cancelled."""
    _make_room(daemon)
    listener.setblocking(False)
    async with together() as nursery:
        while True:
            await trio.lowlevel.wait_readable(listener)
            try:
                client, peer = listener.accept()
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS):
                    await trio.sleep(_LOOK_EVERY)
                continue
            channel = SocketChannel(client)
            nursery.start_soon(_attend, daemon, commands, channel, str(Address(*peer[:2])), tls)


def _make_room(daemon: Daemon) -> None:
    """Get descriptors for every connection, or else admit fewer, so that bots can still start."""
    ceiling = descriptor_ceiling()
    others = min(ceiling // 2, _SPARE_DESCRIPTORS + DESCRIPTORS_A_BOT * daemon.limits.processes)
    if daemon.connections.limit + others > ceiling:
        daemon.connections.limit = ceiling - others
        logger().warning(
            "the limit on open files (ulimit -n) allows fewer connections",
            open_files=ceiling,
            connections=daemon.connections.limit,
        )
    reserve_descriptors(daemon.connections.limit + others, "listening")


async def _attend(
    daemon: Daemon,
    commands: CommandTable[Session],
    channel: SocketChannel,
    peer: str,
    tls: ssl.SSLContext | None,
) -> None:
    try:
        try:
            async with open_session(daemon, commands) as session:
                await _secure(channel, tls, _PATIENCE_SECONDS)
                await _converse(session, channel, peer)
        except Failure as failure:
            await _secure(channel, tls, _PARTING_SECONDS)
            opening = b""
            with trio.move_on_after(_PARTING_SECONDS):
                opening = await channel.receive()
            channel.write(refusal(opening, failure))
        await _part(channel)
    except* (TimeoutError, ssl.SSLError) as errors:
        logger().info("connection closed", peer=peer, cause=str(errors.exceptions[0]))
    except* OSError:
        pass  # The client went away.
    except* Exception:
        logger().exception("the referee failed; only this connection is lost", peer=peer)
    finally:
        channel.close()


async def _secure(channel: SocketChannel, tls: ssl.SSLContext | None, seconds: float) -> None:
    if tls:
        with trio.move_on_after(seconds):
            return await channel.start_tls(tls)
        raise TimeoutError(f"no TLS handshake in {seconds:g} s")
    return None


async def _converse(session: Session, channel: SocketChannel, peer: str) -> None:
    # Or the system would hide megabytes of a watcher's backlog from the limit on it.
    with suppress(AttributeError, OSError):
        option = socket.TCP_NOTSENT_LOWAT
        channel.socket.setsockopt(socket.IPPROTO_TCP, option, _KERNEL_BACKLOG_BYTES)
    connection = Connection(
        channel,
        session,
        idle=session.daemon.limits.idle,
        patience=_PATIENCE_SECONDS,
        is_gone=partial(_was_reset, channel),
    )
    await connection.serve()
    if session.login:
        bot, welcome = session.login
        log = logger().bind(bot=bot.name, peer=peer)
        log.info("bot logged in")
        bot = replace(bot, msgpack=connection.msgpack)
        log.info("bot left", cause=await session.daemon.lobby.host(bot, channel, welcome))


async def _part(channel: SocketChannel) -> None:
    """Closing with input unread would reset the connection, and could lose the last reply."""
    if not channel.closed:
        channel.socket.shutdown(socket.SHUT_WR)
        with trio.move_on_after(_PARTING_SECONDS):
            while await channel.receive():
                pass


def _was_reset(channel: SocketChannel) -> bool:
    try:
        channel.socket.getpeername()
    except OSError:
        return True
    return False

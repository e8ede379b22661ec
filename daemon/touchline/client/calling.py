"""Calling a server, and asking it the one thing that opens a visit."""

import ssl
from contextlib import ExitStack
from typing import NamedTuple

import trio

from touchline.errors import UserError
from touchline.processes.channel import Channel, SocketChannel
from touchline_protocol import codec
from touchline_protocol.address import Address
from touchline_protocol.messages import Call, ProtocolError, Reply

_SECONDS = 15.0


class Answer(NamedTuple):
    channel: Channel
    """Still open."""
    reply: Reply
    rest: bytes
    """What came along after the reply."""


class Unreachable(UserError):
    """The server gave no reply. Another try may go better."""


class Server(NamedTuple):
    address: Address
    tls: ssl.SSLContext | None

    def __str__(self) -> str:
        return str(self.address)

    async def call(self, request: Call, *, msgpack: bool = False) -> Answer:
        """Connect, and send a request once the certificate is trusted. Raises UserError."""
        try:
            with trio.fail_after(_SECONDS), ExitStack() as unless_answered:
                channel = await SocketChannel.connect(*self.address)
                unless_answered.callback(channel.close)
                if self.tls:
                    await channel.start_tls(self.tls, self.address.host)
                answer = await self._ask(channel, request, msgpack)
                unless_answered.pop_all()
        except ssl.SSLCertVerificationError as error:
            cause = f"{error.verify_message}; name the authority that signed it with --tls-ca"
            raise UserError(f"the certificate of {self} is not trusted: {cause}") from None
        except (OSError, ProtocolError, trio.TooSlowError) as error:
            raise Unreachable(str(error) or "no answer") from None
        return answer

    async def _ask(self, channel: Channel, request: Call, msgpack: bool) -> Answer:
        asker = codec.asker(msgpack=msgpack, on_noise=lambda line: None)
        await channel.send(asker.ask([request]))
        while data := await channel.receive():
            for at in range(len(data)):  # A byte at a time, to leave what follows the reply.
                for reply in asker.read(data[at : at + 1]):
                    return Answer(channel, reply, data[at + 1 :])
        raise ProtocolError("the server hung up" + "; does it need --tls?" * (not self.tls))

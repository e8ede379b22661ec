"""The other end of a login: putting a local bot on a server, and keeping it there."""

import random
import ssl
import sys
from contextlib import ExitStack, suppress

import trio

from touchline.arbiter.spec import STARTUP
from touchline.errors import UserError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.link import Link
from touchline.players.pool import open_link
from touchline.processes.channel import Channel, SocketChannel
from touchline_protocol import codec
from touchline_protocol.address import Address
from touchline_protocol.messages import ProtocolError, printable, shorten

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 8.0
_STEADY_SECONDS = 2.0  # A connection that lasted this long ends the back-off.
_LOGIN_SECONDS = 15.0
_REFUSED = b"# refused: "


class BotRelay:
    def __init__(
        self, bot: Entrant, token: str, server: Address, tls: ssl.SSLContext | None
    ) -> None:
        self._bot = bot
        self._token = token
        self._server = server
        self._tls = tls
        self._has_answered = False
        self._early = b""  # What came for the bot along with the reply to the login.
        self._log = logger().bind(bot=bot.name, server=str(server))

    async def stay_connected(self) -> None:
        """Run until cancelled. Raises TouchlineError for whatever trying again would not mend."""
        pause = 0.0
        while True:
            # A new process for each connection, so that no old reply is left in its pipe.
            async with background() as nursery:
                link = await open_link(self._bot, STARTUP, nursery)
                if link.process:
                    link.process.on_stderr = _show_stderr
                try:
                    pause = await _back_off(pause)  # The bot starts up meanwhile.
                    while not (server := await self._call(pause)):
                        pause = await _back_off(pause)
                    began = trio.current_time()
                    has_played = await self._relay(link, server)
                finally:
                    link.close()
            if has_played or trio.current_time() - began > _STEADY_SECONDS:
                pause = _FIRST_PAUSE

    async def _call(self, pause: float) -> Channel | None:
        try:
            with trio.fail_after(_LOGIN_SECONDS), ExitStack() as unless_logged_in:
                server = await SocketChannel.connect(*self._server)
                unless_logged_in.callback(server.close)
                if self._tls:
                    await server.start_tls(self._tls, self._server.host)
                await self._log_in(server)
                unless_logged_in.pop_all()
        except ssl.SSLCertVerificationError as error:
            cause = f"{error.verify_message}; name the authority that signed it with --tls-ca"
            raise UserError(f"the certificate of {self._server} is not trusted: {cause}") from None
        except (OSError, ProtocolError, trio.TooSlowError) as error:
            self._log.warning("cannot log in", cause=str(error) or "no answer", retry_in=pause)
            return None
        self._log.info("logged in")
        return server

    async def _log_in(self, server: Channel) -> None:
        asker = codec.asker(msgpack=self._bot.msgpack, on_noise=lambda line: None)
        await server.send(asker.ask([("login", self._bot.name, self._token)]))
        while data := await server.receive():
            # A byte at a time, since what follows the reply is for the bot.
            for at in range(len(data)):
                for ok, message in asker.read(data[at : at + 1]):
                    cause = shorten(str(message), 200)
                    if cause.startswith("too large"):
                        raise ProtocolError(cause)
                    if not ok:
                        raise UserError(f"{self._server} refused the login: {cause}")
                    self._early = data[at + 1 :]
                    return
        raise ProtocolError("the server hung up" + "; does it need --tls?" * (not self._tls))

    async def _relay(self, link: Link, server: Channel) -> bool:
        """Returns whether the server hung up on a bot that had played, as it may after a game."""
        has_played = False

        async def pass_requests() -> None:
            nonlocal has_played
            data, asked_to_move = self._early or await server.receive(), False
            with suppress(OSError):
                while data:
                    if _REFUSED in data:
                        cause = data.partition(_REFUSED)[2].decode(errors="replace").strip()
                        raise UserError(f"{self._server} refused the bot: {shorten(cause, 1000)}")
                    asked_to_move |= b"genmove" in data
                    await link.channel.send(data)
                    data = await server.receive()
                has_played = asked_to_move
                self._log.warning("disconnected")
                nursery.cancel_scope.cancel()

        try:
            async with background() as nursery:
                nursery.start_soon(pass_requests)
                with suppress(OSError):
                    while data := await link.channel.receive():
                        self._has_answered = True
                        await server.send(data)
                    if not self._has_answered:
                        raise UserError(f"{self._bot.name} ended before it gave any reply")
                    self._log.warning("the bot ended, and will be started again")
        finally:
            server.close()
        return has_played


async def _back_off(pause: float) -> float:
    """Wait, unevenly so that a server's bots do not all return at once; give the next pause."""
    await trio.sleep(pause * random.uniform(0.5, 1))
    return min(2 * pause or _FIRST_PAUSE, _LONGEST_PAUSE)


def _show_stderr(data: bytes) -> None:
    lines = data.decode(errors="replace").expandtabs().replace("\r\n", "\n").split("\n")
    print("\n".join(map(printable, lines)), end="", file=sys.stderr, flush=True)

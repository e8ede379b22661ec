"""The other end of a login: putting a local bot on a server, and keeping it there."""

import random
import sys
from contextlib import suppress

import trio

from touchline.arbiter.spec import STARTUP
from touchline.errors import UserError
from touchline.log import logger
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.link import Link
from touchline.players.pool import open_link
from touchline.processes.channel import Channel
from touchline_protocol.messages import Failure, printable, shorten

from .calling import Server, Unreachable

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 8.0
_STEADY_SECONDS = 2.0  # A connection that lasted this long ends the back-off.
_REFUSED = b"# refused: "


class BotRelay:
    """Logs a local bot in, passes bytes both ways, and calls again whenever either end drops."""

    def __init__(self, bot: Entrant, token: str, server: Server) -> None:
        self._bot = bot
        self._token = token
        self._server = server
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
                    while not (server := await self._log_in(pause)):
                        pause = await _back_off(pause)
                    began = trio.current_time()
                    has_played = await self._relay(link, server)
                finally:
                    link.close()
            if has_played or trio.current_time() - began > _STEADY_SECONDS:
                pause = _FIRST_PAUSE

    async def _log_in(self, pause: float) -> Channel | None:
        request = "login", self._bot.name, self._token
        try:
            channel, reply, self._early = await self._server.call(
                request, msgpack=self._bot.msgpack
            )
        except Unreachable as error:
            self._log.warning("cannot log in", cause=str(error), retry_in=pause)
            return None
        if reply.ok:
            self._log.info("logged in")
            return channel
        channel.close()
        cause = shorten(str(reply.value), 200)
        if Failure.parse(reply.value).phrase != "too large":  # A full server may soon have room.
            raise UserError(f"{self._server} refused the login: {cause}")
        self._log.warning("cannot log in", cause=cause, retry_in=pause)
        return None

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

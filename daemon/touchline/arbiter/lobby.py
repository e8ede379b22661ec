"""The remote bots that are logged in."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from touchline_protocol.messages import printable

from .blame import BotFault, UserError
from .channel import Channel
from .entrant import Entrant
from .link import Link
from .player import Player

_LOOK_EVERY = 0.5


class Lobby:
    def __init__(self, startup: float) -> None:
        self.vet: Callable[[Player], Awaitable[None]] | None = None
        """Tries a newcomer after its handshake, and raises UserError to turn it away."""
        self.changed = trio.Event()
        """Set, and replaced, whenever a bot arrives or comes free."""
        self._startup = startup
        self._links: dict[str, Link] = {}
        self._players: dict[str, Player] = {}
        self._leased: set[str] = set()

    async def host(self, bot: Entrant, channel: Channel, welcome: Callable[[], bool]) -> str:
        """Take over a connection that has logged in, until it ends; then say why it did."""
        if old := self._links.get(bot.name):
            old.close()
        link = self._links[bot.name] = Link(bot.name, channel, msgpack=bot.msgpack)
        player = Player(bot, link)
        try:
            await player.greet(self._startup)
            # One that returns in mid-game has a clock running, and is set up at once anyway.
            if self.vet and bot.name not in self._leased:
                await self.vet(player)
            self._players[bot.name] = player
            self._announce()
            while not channel.closed and (bot.name in self._leased or link.is_sound()):
                if not welcome():
                    return "its token was revoked"
                await trio.sleep(_LOOK_EVERY)
            return "the connection ended"
        except (BotFault, UserError) as refusal:
            if not bot.msgpack:  # A comment: a bot skips it, and `touchline connect` shows it.
                with suppress(OSError):
                    channel.write(f"# refused: {printable(str(refusal))}\n".encode())
            return str(refusal)
        finally:
            link.close()
            if self._players.get(bot.name) is player:
                del self._players[bot.name]

    def is_present(self, name: str) -> bool:
        return name in self._players and not self._players[name].link.channel.closed

    def is_free(self, name: str) -> bool:
        return self.is_present(name) and name not in self._leased

    async def lease(self, name: str) -> Player:
        """Wait until the bot is here and free. It is yours until `release`, even if it drops."""
        while not self.is_free(name):
            await self.changed.wait()
        self._leased.add(name)
        return self._players[name]

    def player(self, name: str) -> Player:
        """The newest connection of a bot that is present."""
        return self._players[name]

    def release(self, name: str) -> None:
        self._leased.discard(name)
        self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()

"""The remote bots that are logged in."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from touchline.errors import Absent, BotFault, UserError
from touchline.processes.channel import Channel
from touchline_protocol import codec

from .entrant import Entrant
from .link import Link
from .player import Player

_LOOK_EVERY = 0.5


def needs_a_port(remote_bot: str) -> UserError:
    return UserError(f"{remote_bot} is a remote bot, which needs --listen PORT to call in")


class Lobby:
    """Holds each remote bot's connection between games, and lends it to one game at a time."""

    def __init__(self, startup: float) -> None:
        self.vet: Callable[[Player], Awaitable[None]] | None = None
        """Tries a newcomer after its handshake, and raises UserError to turn it away."""
        self.changed = trio.Event()
        """Set, and replaced, whenever a bot arrives, leaves or comes free."""
        self._startup = startup
        self._links: dict[str, Link] = {}
        self._players: dict[str, Player] = {}
        self._vetted: set[Player] = set()
        self._leased: set[str] = set()

    async def host(self, bot: Entrant, channel: Channel, welcome: Callable[[], bool]) -> str:
        """Take over a connection that has logged in, until it ends; then say why it did."""
        if old := self._links.get(bot.name):
            old.close()
        link = self._links[bot.name] = Link(bot.name, channel, msgpack=bot.msgpack)
        player = Player(bot, link)
        try:
            await player.greet(self._startup)
            if not channel.closed:
                self._players[bot.name] = player
                self._announce()
            while not channel.closed and (bot.name in self._leased or link.is_sound()):
                if not welcome():
                    return "its token was revoked"
                # One that returns in mid-game has a clock running, so it is vetted afterwards.
                if player not in self._vetted and bot.name not in self._leased:
                    if self.vet:
                        await self.vet(player)
                    self._vetted.add(player)
                    self._announce()
                await trio.sleep(_LOOK_EVERY)
            return "the connection ended"
        except (BotFault, UserError) as refusal:
            with suppress(OSError):  # `touchline connect` shows this, and stops.
                channel.write(codec.comment(f"refused: {refusal}", msgpack=bot.msgpack))
            return str(refusal)
        finally:
            link.close()
            self._vetted.discard(player)
            if self._links.get(bot.name) is link:
                del self._links[bot.name]
            if self._players.get(bot.name) is player:
                del self._players[bot.name]
                self._announce()

    def is_present(self, name: str) -> bool:
        return name in self._players and not self._players[name].link.channel.closed

    def present(self) -> list[str]:
        return list(filter(self.is_present, self._players))

    def is_free(self, name: str) -> bool:
        player = self._players.get(name)
        if not player or player not in self._vetted or name in self._leased:
            return False
        return player.link.is_sound()

    async def lease(self, name: str) -> Player:
        """Wait out its other games. It is then yours until `release`, even if it drops.

        Raises Absent, since waiting for a bot that has left would hold its opponent for ever.
        """
        while name in self._leased:
            await self.changed.wait()
        if not self.is_free(name):
            raise Absent(f"{name} is not logged in", name)
        self._leased.add(name)
        return self._players[name]

    def player(self, name: str) -> Player:
        """The newest connection of a bot that is present."""
        return self._players[name]

    def release(self, name: str) -> None:
        self._leased.discard(name)
        self._announce()

    async def dismiss(self) -> None:
        """Tell the bots that no game follows."""
        async with trio.open_nursery() as nursery:
            for name in filter(self.is_free, self._players):
                self._leased.add(name)
                nursery.start_soon(self._players[name].dismiss)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()

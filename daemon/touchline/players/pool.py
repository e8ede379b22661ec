"""Running bots, kept between games and leased to one game at a time."""

import resource
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from touchline.errors import BotFault
from touchline.nurseries import background
from touchline.processes.channel import SocketChannel
from touchline.processes.process import Process
from touchline.processes.usage import DESCRIPTORS_A_BOT

from .entrant import Entrant
from .link import Link
from .lobby import Lobby, needs_a_port
from .player import Player
from .transcript import Transcript

_MOST_OFF_DUTY = 100


class Pool:
    """Lends running bots to games, starting one where none is idle, and sees them out.

    Bots that are idle and bots that are slow to quit both hold descriptors, so both are bounded.
    """

    def __init__(self, nursery: trio.Nursery, lobby: Lobby | None, keep: int) -> None:
        self.lobby = lobby
        self._nursery = nursery
        self._leaving: list[trio.Event] = []
        self._keep = keep
        self._idle: list[Player] = []

    async def lease(
        self, bot: Entrant, startup: float, transcript: Transcript | None = None
    ) -> Player:
        """A bot that has passed the handshake. Raises BotFault, or UserError."""
        if bot.remote:
            if self.lobby is None:
                raise needs_a_port(bot.name)
            player = await self.lobby.lease(bot.name)
        elif idle := self._take_idle(bot):
            player = idle
        else:
            return await self.start(bot, startup, transcript)
        player.bot = bot  # With this game's clock and options.
        player.link.conversation.log_to(transcript)
        return player

    async def start(
        self, bot: Entrant, startup: float, transcript: Transcript | None = None
    ) -> Player:
        """As `lease`, but always a new process or connection."""
        while self._leaving and len(self._idle) + len(self._leaving) > self._room():
            await self._leaving[0].wait()
        link = await open_link(bot, startup, self._nursery)
        link.conversation.log_to(transcript)
        player = Player(bot, link)
        try:
            await player.greet(startup)
        except BaseException:
            if transcript and link.process:
                transcript.stderr[bot.name] = link.process.stderr()
            link.close()
            raise
        if link.process:
            link.process.measure()  # One that crashes can no longer be measured.
        return player

    def release(self, player: Player) -> None:
        """Take a bot back. After a fault it is killed, so no late reply reaches another game."""
        link = player.link
        link.on_death = link.conversation.transcript = None
        if not link.is_sound():
            link.close()
        elif not player.reusable:
            self._dismiss(player)
        elif not player.bot.remote:
            self._idle.append(player)
            if len(self._idle) > self._keep:
                self._dismiss(self._idle.pop(0))
        if player.bot.remote and self.lobby:
            if not player.reusable:
                link.close()
            self.lobby.release(player.bot.name)

    def keeps(self, bot: Entrant) -> bool:
        """Whether a process of this bot waits for its next game."""
        return bool(self._idle_as(bot))

    async def dismiss_idle(self) -> None:
        """See the idle bots out, and wait also for those that were leaving already."""
        while self._idle:
            self._dismiss(self._idle.pop())
        for gone in list(self._leaving):
            await gone.wait()

    def _dismiss(self, player: Player) -> None:
        async def see_out() -> None:
            try:
                await player.dismiss()
            finally:
                self._leaving.remove(gone)
                gone.set()

        self._leaving.append(gone := trio.Event())
        self._nursery.start_soon(see_out)

    def _room(self) -> int:
        """How many bots may be idle or leaving: `keep`, or more if descriptors are plentiful."""
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        return max(self._keep, min(_MOST_OFF_DUTY, limit // (2 * DESCRIPTORS_A_BOT)))

    def _idle_as(self, bot: Entrant) -> list[Player]:
        namesakes = [player for player in self._idle if player.bot.name == bot.name]
        return [player for player in namesakes if _identity(player.bot) == _identity(bot)]

    def _take_idle(self, bot: Entrant) -> Player | None:
        for player in reversed(self._idle_as(bot)):
            self._idle.remove(player)
            if player.link.is_sound():
                return player
            player.link.close()
        return None


def _identity(bot: Entrant) -> object:
    """What a process must share with a bot to play as it. Clocks and options are set each game."""
    return bot.address or bot.program(), bot.msgpack, bot.ponder


async def open_link(bot: Entrant, startup: float, nursery: trio.Nursery) -> Link:
    """Start a bot, or connect to it. Raises TouchlineError."""
    if bot.address:
        return Link(bot.name, await _connect(bot, startup), msgpack=bot.msgpack)
    process = await Process.start(bot.program(), nursery)
    return Link(bot.name, process.channel, msgpack=bot.msgpack, process=process, ponder=bot.ponder)


async def _connect(bot: Entrant, startup: float) -> SocketChannel:
    assert bot.address
    cause = f"no answer in {startup:g} s"
    with trio.move_on_after(startup):
        try:
            return await SocketChannel.connect(*bot.address)
        except OSError as error:
            cause = str(error)
    raise BotFault(bot.name, "crash", f"{bot.name} cannot be reached at {bot.address}: {cause}")


@asynccontextmanager
async def open_pool(lobby: Lobby | None = None, keep: int = 16) -> AsyncIterator[Pool]:
    """No process that the pool starts outlives this block. At most `keep` bots wait idle."""
    async with background() as nursery:
        pool = Pool(nursery, lobby, keep)
        try:
            yield pool
        finally:
            await pool.dismiss_idle()

"""The other ends of a daemon's connections: a client, and a bot that calls in."""

import json
import time
from contextlib import asynccontextmanager, suppress
from random import Random

import msgpack
import trio
from trio.testing import wait_all_tasks_blocked

from tests.support import PATIENCE
from touchline.games import new_game
from touchline.nurseries import background
from touchline.server import tcp
from touchline.server.commands import REFEREE
from touchline_protocol.address import Address

LOOPBACK = "127.0.0.1"
QUOTAS = ("connections", "tables", "moves", "backlog", "processes", "matches")


@asynccontextmanager
async def listening(daemon, commands=REFEREE, tls=None, port=0):
    """Serve on loopback in this process, and give the port."""
    with tcp.listen(Address(LOOPBACK, port)) as listener:
        async with daemon.running(), background() as nursery:
            nursery.start_soon(tcp.serve_tcp, daemon, commands, listener, tls)
            yield tcp.address_of(listener).port


async def until(condition):
    """Waits in real time, since a mock clock may be standing still."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        await trio.to_thread.run_sync(time.sleep, 0.005)
    return value


async def skip(clock, seconds):
    """Move a mock clock on, once everything has settled."""
    await wait_all_tasks_blocked(0.05)
    clock.jump(seconds)
    await wait_all_tasks_blocked(0.05)


def usage(daemon):
    """The quotas that are in use."""
    return {name: used for name in QUOTAS if (used := getattr(daemon, name).used)}


class Peer:
    """A client that shares no code with the daemon's codecs."""

    def __init__(self, stream):
        self.stream = stream
        self.events = []
        """Those that have come and are unread."""
        self._text = b""
        self._unpacker = msgpack.Unpacker()

    @classmethod
    async def connect(cls, port, tls=None):
        stream = await trio.open_tcp_stream(LOOPBACK, port)
        if tls:
            stream = trio.SSLStream(stream, tls, server_hostname=LOOPBACK, https_compatible=True)
        return cls(stream)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        await self.close()

    async def close(self):
        await trio.aclose_forcefully(self.stream)

    async def send(self, data):
        await self.stream.send_all(data if isinstance(data, bytes) else data.encode())

    async def receive(self):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            return await self.stream.receive_some()
        return b""

    async def read_to(self, end):
        """The text before `end`, or None once the connection is closed."""
        while end not in self._text:
            if not (data := await self.receive()):
                return None
            self._text += data
        text, _, self._text = self._text.partition(end)
        return text.decode()

    async def reply(self):
        while (text := await self.read_to(b"\n\n")) and text.startswith("! "):
            self.events.append(json.loads(text[2:]))
        return text

    async def event(self, kind=None):
        """The next event, or the next of one kind."""
        while True:
            if self.events:
                event = self.events.pop(0)
            else:
                mark, _, text = (await self.read_to(b"\n\n")).partition(" ")
                assert mark == "!"
                event = json.loads(text)
            if kind in (None, event["event"]):
                return event

    async def ask(self, line):
        await self.send(f"{line}\n")
        return await self.reply()

    async def do(self, *lines):
        """Run requests that must succeed, and give the text of the last reply."""
        for line in lines:
            reply = await self.ask(line)
            assert reply.startswith("="), f"{line}: {reply}"
        return reply[2:]

    async def json(self, line):
        return json.loads(await self.do(line))

    async def message(self):
        """The next msgpack message, or None once the connection is closed."""
        while (message := next(self._unpacker, None)) is None:
            if not (data := await self.receive()):
                return None
            self._unpacker.feed(data)
        return message

    async def call(self, command, *args):
        """A msgpack request's error and result."""
        await self.send(msgpack.packb([0, 7, command, args]))
        while (message := await self.message())[:2] == [2, "event"]:
            self.events += message[2]
        kind, id, error, result = message
        assert (kind, id) == (1, 7)
        return error, result


class Visitor:
    """A remote bot that plays at random, in text. `heard` has each connection's requests."""

    COMMANDS = ("list_commands", "version", "game", "clock", "play", "genmove", "gameover")

    def __init__(self, name, token, commands=COMMANDS):
        self.name, self.token, self.commands = name, token, commands
        self.heard = []
        self.results = []
        self.peer = None
        self._random = Random(name)

    async def think(self, game):
        """Choose a move. A test replaces this; None hangs up."""
        return self._random.choice(game.legal_moves())

    async def visit(self, port, tls=None):
        """Log in, and play until the connection ends."""
        game, heard = new_game(), []
        async with await Peer.connect(port, tls) as peer:
            self.peer = peer
            assert await peer.ask(f"login {self.name} {self.token}") == "="
            self.heard.append(heard)
            while (line := await peer.read_to(b"\n")) is not None:
                heard.append(line)
                answer = ""
                match line.split():
                    case ["#", *_]:
                        continue
                    case ["list_commands"]:
                        answer = "\n".join(self.commands)
                    case ["version"]:
                        answer = "1.0"
                    case ["game", *words]:
                        game = new_game(" ".join(words))
                    case ["play", who, move]:
                        game.play(move, who)
                    case ["genmove", who]:
                        if not (answer := await self.think(game)):
                            return
                        with suppress(ValueError):
                            game.play(answer, who)
                    case ["gameover", *outcome]:
                        self.results.append(outcome)
                with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                    await peer.send(f"= {answer}\n\n")

"""Bots that listen on a port, in either wire format."""

import json
import socket
import subprocess
import threading
from contextlib import asynccontextmanager, contextmanager, suppress

import msgpack
import pytest
import trio

from tests.arbiter.stage import (
    check,
    lines,
    play,
    play_pair,
    puppet,
)
from tests.support import match, touchline
from touchline.errors import UserError
from touchline.games import new_game
from touchline.nurseries import background
from touchline.players.entrant import Entrant


@asynccontextmanager
async def listening(serve):
    """The `tcp://` target of a loopback port, each of whose connections goes to `serve`."""
    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    async with background() as nursery:
        nursery.start_soon(trio.serve_listeners, serve, listeners)
        yield f"tcp://127.0.0.1:{listeners[0].socket.getsockname()[1]}"


@pytest.mark.parametrize(
    ("trick", "reason", "connections"), [("start log hi", "limit", 1), ("play exit 0", "crash", 2)]
)
async def test_a_bot_that_listens(tmp_path, trick, reason, connections):
    argv = puppet("ann", f"pids={tmp_path}/pids", trick).argv

    async def serve(stream):
        with socket.socket(fileno=stream.socket.detach()) as link:
            link.setblocking(True)
            bot = await trio.lowlevel.open_process(
                argv, stdin=link, stdout=link, stderr=subprocess.DEVNULL
            )
        with trio.CancelScope(shield=True):  # It ends when the referee hangs up.
            await bot.wait()

    async with listening(serve) as target:
        records = await play_pair(Entrant.parse(f"ann={target}"))
    assert [record.reason for record in records] == [reason] * 2
    assert len(lines(tmp_path / "pids")) == connections


async def test_a_port_where_nobody_listens_is_refused():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"cannot be reached at .*: Connection refused"):
            await check(Entrant.parse(f"tcp://127.0.0.1:{taken.getsockname()[1]}"))


async def test_a_msgpack_bot_gets_typed_requests():
    heard = []
    results = {"list_commands": ["boardsize", "position", "clock", "genmove"], "genmove": "c3"}

    async def serve(stream):
        requests = msgpack.Unpacker()
        async for data in stream:
            requests.feed(data)
            for request in requests:
                heard.append(request)
                await stream.send_all(msgpack.packb([1, request[1], None, results.get(request[2])]))

    game = "edaraz size=3 limit=1"
    async with listening(serve) as target:
        record = await play(Entrant.parse(f"ann=msgpack:{target}"), game=game)
    assert record.moves == ["black c3"]
    assert heard == [
        [0, 1, "list_commands", []],
        [0, 2, "boardsize", [3]],
        [0, 3, "position", [new_game(game).state()]],
        [0, 4, "clock", ["black", -1, 0, 60000]],
        [0, 5, "genmove", ["black"]],
    ]


@contextmanager
def naive_server():
    """The target of a bot with one connection at a time, and a small write for each reply."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as link, link.makefile() as requests:
                    for request in requests:
                        command, _, argument = request.strip().partition(" ")
                        if command == "position":
                            move = json.loads(argument)["legal"][0]
                        text = "position genmove" if command == "list_commands" else move
                        link.sendall(f"= {text}\n\n".encode())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def test_a_bot_without_nodelay_is_not_charged_for_our_late_acknowledgement():
    with naive_server() as target:
        (record,) = match(target, "random", "--games", 1, "--rule", "limit=80")
    assert min(record["times_ms"][40::2]) < 35  # The system's delay is at least 40 ms.


def test_a_bot_with_one_connection_at_a_time_is_refused_more_jobs():
    with naive_server() as target:
        done = touchline("match", target, "random", "--jobs", 2, "--startup", 3, status=2)
    assert "a second connection failed" in done.stderr
    assert "one game at a time" in done.stderr

"""Each limit, in this process, where quotas can be read and time can be skipped."""

import json
import socket

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from tests.server.peers import Peer, listening, until, usage
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits


def too_large(limit):
    return f"too large: the daemon is limited to {limit}"


def test_the_defaults():
    assert Limits() == (1024, 50_000, 2_000_000, 600, 256, 64, 16, 10_000)


async def test_connections():
    daemon = Daemon(Limits(connections=1))
    async with listening(daemon) as port:
        async with await Peer.connect(port) as first:
            await first.do("name")
            async with await Peer.connect(port) as text:
                assert await text.ask("name") == f"? {too_large('1 connections')}"
                assert await text.reply() is None
            async with await Peer.connect(port) as packed:
                await packed.send(b"\x94")
                assert await packed.message() == [1, None, too_large("1 connections"), None]
        await until(lambda: not usage(daemon))
        async with await Peer.connect(port) as second:
            await second.do("name")


async def test_tables_and_moves_are_counted_over_all_clients():
    daemon = Daemon(Limits(tables=3, moves=2))
    async with listening(daemon) as port:
        async with await Peer.connect(port) as a, await Peer.connect(port) as b:
            await b.do("name")
            await a.do("play b e5", "table_open t main")
            assert await b.ask("table_open t") == f"? {too_large('3 tables')}"
            for line in ("play b e5", "genmove b", 'load {"game":"edaraz","moves":["b e5"]}'):
                assert await b.ask(line) == f"? {too_large('2 stored moves')}"
            await a.do("table_close t")
            await b.do("table_open t", "at t play b e5", "at t clear_board", "play b e5")
        await until(lambda: not usage(daemon))


async def test_processes_and_games():
    daemon = Daemon(Limits(processes=1, games=4))
    async with listening(daemon) as port:
        async with await Peer.connect(port) as a, await Peer.connect(port) as b:
            await a.do("seat b random", "seat w random", "genmove b", "genmove w")
            assert await b.ask("genmove b") == f"? {too_large('1 bot processes')}"
            assert await b.ask("match random random") == f"? {too_large('1 bot processes')}"
            refusal = "? too large: a match is limited to 4 games"
            assert await b.ask("match random random games=5") == refusal
        await until(lambda: not usage(daemon))


async def test_moves_in_a_game(client):
    def load(count):
        moves = (["b off>off", "w off>off"] * count)[:count]
        return "load " + json.dumps({"game": "belt", "moves": moves}, separators=(",", ":"))

    refusal = "? too large: a game is limited to 100,000 moves"
    await client.do(load(80_000))
    await client.send("play b off>off\nplay w off>off\n" * 10_000 + "play b off>off\n")
    assert await client.read_to(b"?") == "=\n\n" * 20_000
    assert "?" + await client.reply() == refusal
    assert await client.ask("genmove b") == refusal
    too_long = json.dumps({"game": "belt", "moves": [""] * 100_001})
    assert await client.ask(f"load {too_long}") == refusal


async def skip(clock, seconds):
    await wait_all_tasks_blocked(0.05)
    clock.jump(seconds)
    await wait_all_tasks_blocked(0.05)


async def test_an_idle_client_is_closed_after_ten_minutes(mock_clock, client):
    for _ in range(2):
        await client.do("name")
        await skip(mock_clock, 599)
    await skip(mock_clock, 2)
    assert await client.reply() is None


@pytest.fixture
async def hoarder(client):
    """A client that has asked for far more than it has read."""
    client.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    await client.send("help\n" * 4000 + "play b e5\n")
    return client


async def test_a_client_that_never_reads_is_not_read_and_then_closed(mock_clock, daemon, hoarder):
    await skip(mock_clock, 29)
    assert usage(daemon) == {"connections": 1, "tables": 1}
    await skip(mock_clock, 29)  # The system may have found room for a little more.
    await skip(mock_clock, 31)
    assert not usage(daemon)


async def test_a_client_that_reads_slowly_gets_everything(mock_clock, hoarder):
    for _ in range(4):
        await skip(mock_clock, 20)
        for _ in range(100):
            await hoarder.reply()
    for _ in range(3600):
        assert await hoarder.reply()
    assert await hoarder.reply() == "="


async def test_a_pipelining_client_does_not_hold_up_another(daemon, port, client):
    async with await Peer.connect(port) as other, trio.open_nursery() as nursery:
        await other.do("name")
        await client.send("play b e5\n" + "is_legal w a1\n" * 4500 + "undo\nquit\n")
        nursery.start_soon(client.read_to, b"the end")
        await until(lambda: daemon.moves.used)
        await other.do("name")
        assert daemon.moves.used == 1

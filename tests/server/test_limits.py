"""Each limit, in this process, where quotas can be read and time can be skipped."""

import json
import socket
import threading
from contextlib import AsyncExitStack
from unittest.mock import patch

import pytest
import trio

from tests.server.peers import Peer, listening, skip, until, usage
from tests.support import PATIENCE
from touchline.games import Edaraz, new_game
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.records import show_record
from touchline.server.views import Views
from touchline.store.record import MoveInfo, Record
from touchline_protocol.limits import REQUEST_BYTES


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


async def test_a_load_takes_its_moves_before_it_replays_them():
    async def load():
        async with await Peer.connect(port) as client:
            replies.append(await client.ask(f"load {record}"))
            await until(lambda: len(replies) == 4)

    def noting(record, game):
        replayed.append(daemon.moves.used)
        return replay(record, game)

    daemon, replies, replayed, replay = Daemon(Limits(moves=5000)), [], [], Record.replay
    record = json.dumps({"game": "belt", "moves": ["b off>off", "w off>off"] * 1000})
    with patch.object(Record, "replay", noting):
        async with listening(daemon) as port, trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(load)
    assert replayed == [2000, 4000]
    assert sorted(replies) == ["=", "=", *[f"? {too_large('5,000 stored moves')}"] * 2]


async def test_a_load_that_fails_gives_its_moves_back(daemon, client):
    assert (await client.ask('load {"game":"edaraz","moves":["b e5","w e5"]}')).startswith("?")
    assert daemon.moves.used == 0


async def test_the_longest_game_is_taken_back_and_can_grow_no_longer(daemon, port, client):
    moves = ["black off>off", "white off>off"] * 50_000
    await client.do("load " + json.dumps({"game": "belt", "moves": moves}))
    refusal = "? too large: a game is limited to 100,000 moves"
    assert await client.ask("play b off>off") == await client.ask("genmove b") == refusal
    too_long = json.dumps({"game": "belt", "moves": [""] * 100_001})
    assert await client.ask(f"load {too_long}") == refusal
    record = await client.json("record")
    async with await Peer.connect(port) as packed:
        assert await packed.call("at", "main", "load", record) == (None, None)
        assert await packed.call("record") == (None, record)
    assert daemon.long_records.value == 2


async def test_a_record_of_very_many_items_is_refused_unread(client):
    reply = await client.ask('load {"game":"belt","info":[' + "{}," * 600_000 + "unread")
    assert reply == "? too large: a record is limited to 1,048,576 items"


@pytest.mark.parametrize(("depth", "is_kept"), [(300, True), (600, False)])
async def test_a_record_is_taken_back_whatever_its_bots_said(client, depth, is_kept):
    moves, info = ["black off>off", "white off>off"] * 500, MoveInfo(pv=("1,1",) * depth)
    shown = show_record(Record(game="belt", moves=moves, info=[info] * 1000), trusted=True)
    assert ("info" in shown) == is_kept
    await client.do(f"load {json.dumps(shown)}")


async def test_few_long_records_are_read_at_once(daemon, port):
    start = 'load {"game":"belt","detail":"' + "x" * (REQUEST_BYTES + 1)
    async with AsyncExitStack() as stack, trio.open_nursery() as nursery:
        clients = [await stack.enter_async_context(await Peer.connect(port)) for _ in range(3)]
        for place, client in enumerate(clients):
            await client.send(start)
            await until(lambda: daemon.long_records.value == max(0, 1 - place))  # noqa: B023
        await until(lambda: daemon.long_records.statistics().tasks_waiting)
        nursery.start_soon(clients[2].do, '"}')
        await clients[0].close()


async def test_a_slow_view_holds_up_nobody_and_shows_the_game_as_it_was(port, client):
    def slow_state(game):
        entered.set()
        released.wait(PATIENCE)
        return {"turn": game.turn}

    entered, released = threading.Event(), threading.Event()
    keys = await client.json("table_share")
    async with await Peer.connect(port) as other:
        with patch.object(Edaraz, "state", slow_state):
            await client.send("state\n")
            await until(entered.is_set)
            await other.do(f"table_join t {keys['first']}", "at t play b e5")
            released.set()
            assert await client.reply() == '= {"turn":0}'


async def test_only_a_view_that_has_proved_quick_runs_on_the_loop(monkeypatch):
    def view(game):
        spent.append(spent[-1] + cost)
        return threading.current_thread() is threading.main_thread()

    async def is_on_the_loop(game):
        result = views.take(view, game)
        return result if isinstance(result, bool) else await result

    views, spent, cost, small = Views(), [0], 0, new_game("belt size=4")
    monkeypatch.setattr("touchline.server.views.thread_time", lambda: spent[-1])
    assert [await is_on_the_loop(small) for _ in range(2)] == [False, True]
    cost = 1
    assert [await is_on_the_loop(new_game("belt size=40")) for _ in range(2)] == [False, False]
    assert [await is_on_the_loop(small) for _ in range(2)] == [True, False]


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

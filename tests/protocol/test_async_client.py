import asyncio
import inspect
import socket
import subprocess
import sys
from functools import partial

import anyio
import pytest

from tests.support import is_alive, running
from touchline_protocol import AsyncClient, Client, Failure, ProtocolError


@pytest.fixture(scope="module")
def port():
    with running("serve", "--listen", 0) as daemon:
        yield daemon.port()


@pytest.fixture(params=["asyncio", "trio"])
def run(request):
    return partial(anyio.run, backend=request.param)


def test_it_has_every_call_of_the_blocking_client():
    for name in (name for name in vars(Client) if name[0] != "_"):
        ours, theirs = (inspect.signature(getattr(each, name)) for each in (AsyncClient, Client))
        assert ours.parameters == theirs.parameters, name


def test_a_spawned_referee_plays_and_then_is_gone(run):
    async def main():
        async with await AsyncClient.spawn() as referee:
            await referee.new_game("edaraz", size=3)
            await referee.play("black", "c3")
            with pytest.raises(Failure, match="illegal move: occupied"):
                await referee.play("white", "c3")
            record = await referee.record()
            await referee.undo()
            await referee.load(record)
            assert (await referee.state())["legal"] == await referee.legal_moves()
        with pytest.raises(ProtocolError, match="closed"):
            await referee.showboard()
        return referee._process.pid

    assert not is_alive(run(main))


def test_tasks_share_one_client_while_another_reads_its_events(run, port):
    async def play(referee, table):
        await referee.call("table_open", table)
        for command in (["watch"], ["play", "b", table], ["start", "move-time=0.01"]):
            await referee.call("at", table, *command)
        assert await referee.call("at", table, "history") == [f"black {table}"]

    async def listen(referee):
        async for event in referee.events():
            heard[event["table"]].append(event["event"])
            if all("end" in kinds for kinds in heard.values()):
                all_heard.set()

    async def main():
        nonlocal all_heard
        all_heard = anyio.Event()
        opening = AsyncClient.connect("127.0.0.1", port)
        async with anyio.create_task_group() as outer, opening as referee:
            outer.start_soon(listen, referee)
            async with anyio.create_task_group() as players:
                for table in heard:
                    players.start_soon(play, referee, table)
            await all_heard.wait()

    heard, all_heard = {f"e{row}": [] for row in range(1, 9)}, None
    run(main)
    assert all(kinds == ["move", "start", "end"] for kinds in heard.values())


def test_a_call_that_is_cancelled_leaves_the_client_good(run, port):
    async def main():
        async with AsyncClient.connect("127.0.0.1", port) as referee:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(referee.call, "table_join", "t", "slow")
                await anyio.wait_all_tasks_blocked()
                tasks.cancel_scope.cancel()
            assert await referee.next_event(0) is None
            assert await referee.call("name") == "Touchline"

    run(main)


def test_a_lost_connection_ends_every_wait(run, port):
    async def main():
        referee = await AsyncClient.connect("127.0.0.1", port)
        await referee.call("quit")
        with pytest.raises(ProtocolError, match="referee closed"):
            await anext(referee.events())
        with socket.create_server(("127.0.0.1", 0)) as silent:
            referee = await AsyncClient.connect(*silent.getsockname())
            referee._timeout = 0.05
            with pytest.raises(ProtocolError, match="timed out"):
                await referee.call("name")

    run(main)


def test_opening_one_is_a_coroutine_to_asyncio(port):
    async def main():
        async with await asyncio.create_task(AsyncClient.connect("127.0.0.1", port)) as referee:
            return await asyncio.wait_for(referee.call("name"), None)

    assert asyncio.run(main()) == "Touchline"


def test_without_anyio_only_opening_one_fails_and_names_the_extra():
    program = "import sys; sys.modules['anyio'] = None; from touchline_protocol import *"
    command = [sys.executable, "-c", f"{program}; print('imported'); AsyncClient.spawn()"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, "install the `async` extra" in done.stderr) == ("imported\n", True)

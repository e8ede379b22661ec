"""Seats and background matches, with real bot processes."""

import socket
import sys
from pathlib import Path

import pytest
import trio
from msgpack import packb

from tests.server.peers import Peer, listening, until, usage
from tests.support import is_alive, python_bot
from touchline.games import new_game
from touchline.players.entrant import Entrant
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline_protocol.messages import Failure
from touchline_protocol.text import render

FRAGILE = Path(__file__).with_name("fragile.py")


async def test_a_seated_bot_follows_undo_tables_and_new_games(client):
    await client.do("boardsize 3", "seat b random", "seat w random", "genmove b", "genmove w")
    await client.do("undo", "undo", "play b c3", "genmove w", "table_open copy main")
    await client.do("at copy genmove b", "genmove b", "at copy genmove w")
    assert (await client.json("at copy state"))["turn"] == 4
    await client.do("game belt size=5 limit=20")
    while who := (await client.json("state"))["to_move"]:
        move = await client.do(f"genmove {who}")
        assert (await client.json("state"))["last"] == f"{who} {move}"
    assert (await client.ask("genmove b")).startswith("? illegal move: game-over")


async def test_a_seat_in_the_pie_follows_its_player(daemon, tmp_path):
    async with open_session(daemon, REFEREE, trusted=True) as session:
        await session.execute("bot", "fragile", python_bot(FRAGILE, tmp_path / "pid"))
        await session.execute("game", "edaraz size=3 pie=on")
        await session.execute("seat", "first", "fragile")
        assert await session.execute("genmove", "first") == "komi:0"
        await session.execute("play", "second", "side:black")
        await session.execute("play", "black", "c3")
        with pytest.raises(Failure, match=r"bot failed: fragile exited with status 1.*a secret"):
            await session.execute("genmove", "white")
        assert session.table.game.history[-1] == "black c3"


async def test_over_tcp_a_failed_bot_shows_no_stderr_and_holds_no_quota(tmp_path):
    fragile = Entrant("fragile", argv=(sys.executable, str(FRAGILE), str(tmp_path / "pid")))
    daemon = Daemon(bots=[fragile, Entrant("missing", argv=("/no/such/bot",))])
    async with listening(daemon) as port, await Peer.connect(port) as client:
        for name in ("fragile", "missing"):
            await client.do(f"seat b {name}")
            reply = await client.ask("genmove b")
            assert reply.startswith("? bot failed") and name in reply and "secret" not in reply
        assert (await client.ask("match missing missing")).startswith("? bot failed: cannot start")
        assert usage(daemon) == {"connections": 1, "tables": 1}
        assert await client.do("match fragile fragile games=1") == "1"
        assert (await client.json("match_wait 1"))["wins"] == {"fragile": 0, "fragile-2": 1}
        assert "secret" not in (await client.json("match_record 1 1"))["detail"]


async def test_a_match_plays_the_tables_game_while_the_client_goes_on(client):
    await client.do("table_open t", "at t game edaraz size=3 komi=1")
    assert await client.do("at t match greedy random games=4 seed=1 openings=random:2") == "1"
    await client.do("at t game belt", "play b e5")
    status = await client.json("match_wait 1")
    records = [await client.json(f"match_record 1 {n}") for n in (1, 2, 3, 4)]
    winners = [record["winner"] for record in records]
    wins = {name: winners.count(name) for name in ("greedy", "random")}
    assert status == {"done": True, "played": 4, "wins": wins, "draws": winners.count(None)}
    assert [record["first"] for record in records] == ["greedy", "random"] * 2
    assert {record["opening"] for record in records} == {2}
    assert new_game(records[0]["game"]).rules["komi"] == 1
    await client.do(f"load {await client.do('match_record 1 4')}")
    assert await client.do("final_score") == records[3]["result"]
    assert (await client.ask("match_record 1 5")).startswith("? not found")


async def test_stopping_a_match_frees_its_place():
    daemon = Daemon(Limits(matches=1))
    async with listening(daemon) as port, await Peer.connect(port) as client:
        await client.do("match random random games=10000")
        assert not (await client.json("match_wait 1 0"))["done"]
        refusal = "? too large: the daemon is limited to 1 running matches"
        assert await client.ask("match random random") == refusal
        assert (await client.json("match_stop 1"))["done"]
        assert (daemon.matches.used, daemon.processes.used) == (0, 0)


async def test_a_match_stops_when_its_records_do_not_fit():
    daemon = Daemon(Limits(moves=5))
    async with listening(daemon) as port, await Peer.connect(port) as client:
        await client.do("game edaraz size=3 limit=2", "match random random games=100")
        status = await client.json("match_wait 1")
        assert (status["done"], status["played"]) == (True, 2)
        assert status["error"] == "too large: the daemon is limited to 5 stored moves"


@pytest.mark.parametrize("last_words", ["", "match_wait 1\n", "play b"])
async def test_a_client_that_leaves_in_mid_match_leaves_nothing(daemon, port, last_words):
    def bots():
        children = [path.read_text() for path in Path("/proc/self/task").glob("*/children")]
        pids = " ".join(children).split()
        return {pid for pid in pids if b"_bots" in Path(f"/proc/{pid}/cmdline").read_bytes()}

    before = bots()
    async with await Peer.connect(port) as client:
        await client.do("boardsize 3", "play b c3", "table_open t main")
        await client.do("match random random games=10000")
        await until(lambda: daemon.moves.used > 2)
        started = bots() - before
        await client.send(last_words)
    await until(lambda: not usage(daemon))
    assert len(started) == 2
    assert not any(map(is_alive, started))


async def test_a_client_that_half_closes_gets_its_replies(client):
    await client.do("match random random games=10000")
    await client.send("match_wait 1 0.6\nmatch_wait 1 0.3\nname")
    await client.stream.send_eof()
    assert (await client.reply()).startswith('= {"done":false')
    assert (await client.reply()).startswith('= {"done":false')
    assert (await client.reply(), await client.reply()) == ("= Touchline", None)


@pytest.mark.parametrize("packed", [False, True])
async def test_a_half_closed_client_gets_no_byte_but_its_replies(client, puppet, packed):
    puppet("hang")
    client.stream.setsockopt(socket.SOL_SOCKET, socket.SO_OOBINLINE, True)
    calls = ["match", "puppet", "puppet"], ["match_wait", "1", "0.3"], ["match_wait", "2"]
    for id, (command, *args) in enumerate(calls):
        await client.send(packb([0, id, command, args]) if packed else f"{' '.join(calls[id])}\n")
    await client.stream.send_eof()
    status = {"done": False, "played": 0, "wins": {"puppet": 0, "puppet-2": 0}, "draws": 0}
    refusal = "not found: there is no match 2"
    if packed:
        replies = [1, 0, None, 1], [1, 1, None, status], [1, 2, refusal, None]
        expected = b"".join(map(packb, replies))
    else:
        expected = f"= 1\n\n= {render(status)}\n\n? {refusal}\n\n".encode()
    assert b"".join([data async for data in client.stream]) == expected


async def test_a_msgpack_client_that_leaves_frees_the_bot_that_it_waits_for(daemon, client, puppet):
    heard = puppet("hang")
    await client.call("seat", "b", "puppet")
    await client.send(packb([0, 1, "genmove", ["b"]]))
    await until(lambda: "genmove black" in heard())
    await client.close()
    with trio.fail_after(30):  # Well before the bot's own time is up.
        await until(lambda: not usage(daemon))


async def test_a_match_is_stored_once_and_outlives_its_client_only_for_the_page(daemon, port):
    daemon.archive.keep = 1
    for stored in (2, 3):
        async with await Peer.connect(port) as client:
            await client.do("game edaraz size=2 limit=2", "match random random", "match_wait 1")
            assert [(await client.json(f"match_record 1 {n}"))["id"] for n in (1, 2)] == [1, 2]
        await until(lambda: not usage(daemon))
        assert daemon.archive.store.count() == stored


async def test_a_tcp_client_names_no_program_file_or_port(port, client, tmp_path):
    program, book = python_bot(FRAGILE, tmp_path / "pid"), tmp_path / "book"
    book.write_text("e5\n")
    for line, phrase in [
        (f"bot x {program}", "not allowed"),
        (f"at main BOT x {program}", "not allowed"),
        (f"seat b {FRAGILE}", "not found"),
        (f"match random tcp://127.0.0.1:{port}", "not found"),
        (f"match random random openings={book}", "not allowed"),
        (f"match random random openings=random:{book}", "unacceptable option"),
        (f"match random random logs={tmp_path}/logs", "unacceptable option"),
        (f"match random random db={tmp_path}/db", "unacceptable option"),
        (f"load {book}", "syntax error"),
        (f"svg {tmp_path}/picture", "syntax error"),
    ]:
        assert (await client.ask(line)).startswith(f"? {phrase}"), line
    assert list(tmp_path.iterdir()) == [book]

"""Many connections at one table, and the events that they are sent."""

import socket

import pytest
from trio.testing import wait_all_tasks_blocked

from tests.server.peers import Peer, skip, until, usage
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits

OWNERS_ONLY = [
    *("game belt", "boardsize 3", "clear_board", "komi 1", "undo", 'load {"game":"belt"}'),
    *("adjudicate Void aborted", "seat b random", "genmove b", "reg_genmove b", "start"),
    *("table_share", "time_settings 1 0 0", "time_left b 1 0"),
]


async def join(owner, guest, role, name="t"):
    await guest.do(f"table_join {name} {(await owner.json('table_share'))[role]}")


@pytest.mark.parametrize("role", ["first", "second", "watch"])
async def test_a_key_can_read_and_changes_nothing_but_its_seat(client, other, role):
    await join(client, other, role)
    for line in OWNERS_ONLY:
        assert (
            await other.ask(f"at t {line}") == "? not allowed: only the table's owner can do that"
        )
    for line in ("state", "record", "clocks", "game", "svg", "is_legal b e5"):
        assert await other.do(f"at t {line}") == await client.do(line)
    for seat, move in (("first", "b e5"), ("second", "w a1")):
        if seat == role:
            await other.do(f"at t play {move}")
        else:
            assert (await other.ask(f"at t play {move}")).startswith("? not allowed")
            await client.do(f"play {move}")


async def test_a_seat_follows_its_player_through_the_pie(client, other):
    await client.do("game edaraz pie=on", "start")
    await join(client, other, "second")
    await client.do("play first komi:1")
    await other.do("at t play second side:black", "at t play b e5")
    assert await other.ask("at t play w a1") == "? not allowed: this key plays for black"


async def test_no_move_slips_in_while_genmove_waits(client, other, puppet):
    heard = puppet("hang")
    await join(client, other, "first")
    await client.send("seat b puppet\ngenmove b\n")
    await until(lambda: "genmove black" in heard())
    assert await other.ask("at t play b e5") == "? not allowed: a bot is thinking at this table"


async def test_a_wrong_key_is_slow_and_never_repeated(mock_clock, client, nursery, capsys):
    async def guess():
        replies.append(await client.ask(f"table_join t {keys['first'][:-1]}x"))

    keys, replies = await client.json("table_share"), []
    assert keys == await client.json("table_share")
    assert len({*keys.values(), *(await client.do("table_open u", "at u table_share"),)}) == 4
    nursery.start_soon(guess)
    await skip(mock_clock, 0.99)
    assert not replies
    await skip(mock_clock, 0.02)
    await until(lambda: replies)
    assert replies == ["? not allowed: wrong key, or the table has closed"]
    assert keys["first"][:-1] not in capsys.readouterr().err
    assert await client.do("tables") == "main u"


async def test_a_table_outlives_its_clients_by_the_idle_time(mock_clock, daemon, port, client):
    keys = await client.json("table_share")
    await client.do("start", "play b e5")
    await client.close()
    for move in ("a1", "resign"):
        await until(lambda: not daemon.connections.used)
        await skip(mock_clock, 599)
        async with await Peer.connect(port) as back:
            await back.do(f"table_join t {keys['second']}", f"table_join u {keys['first']}")
            await back.do(f"at t play w {move}" if move == "a1" else "at u play b resign")
            await skip(mock_clock, 500)
            await back.do("table_close t", "at u state")
    await until(lambda: not daemon.connections.used)
    assert usage(daemon) == {"tables": 1, "moves": 3}
    await skip(mock_clock, 601)
    assert not usage(daemon)
    assert daemon.shared.find(keys["first"]) is None


async def test_a_bot_plays_on_after_the_owner_has_left(daemon, client, other, puppet):
    puppet("a1")
    await join(client, other, "first")
    await client.do("seat w puppet", "start")
    await client.close()
    await until(lambda: daemon.connections.used == 1)
    await other.do("at t watch", "at t play b e5")
    assert [(await other.event())["move"] for _ in range(2)] == ["e5", "a1"]


@pytest.mark.parametrize("daemon", [Daemon(Limits(tables=2))])
async def test_joining_counts_as_a_table(client):
    await join(client, client, "watch")
    key = (await client.json("table_share"))["watch"]
    assert (await client.ask(f"table_join u {key}")).endswith("limited to 2 tables")
    await client.do("table_close t", f"table_join u {key}")


async def test_a_connection_joins_one_table_only_so_often(client):
    key = (await client.json("table_share"))["watch"]
    await client.do(*(f"table_join t{number} {key}" for number in range(16)))
    assert (await client.ask(f"table_join u {key}")).startswith("? too large")
    await client.do("table_close t0", f"table_join u {key}")


async def test_every_change_is_an_event_under_the_watchers_own_name(client, port):
    async with await Peer.connect(port) as packed:
        await packed.call("table_join", "mine", (await client.json("table_share"))["watch"])
        await client.do("play b e5")
        await packed.call("at", "mine", "watch")
        await packed.call("at", "mine", "watch", "ON")
        await client.do("play w a1", "is_legal b a2", "undo", "adjudicate B+R resign", "game belt")
        await client.ask("play w e5")
        await client.do('load {"game":"edaraz"}', "play b resign")
        await packed.call("at", "mine", "watch", "off")
        await client.do("undo")
        await packed.call("name")
    kinds = ["move", "reset", "end", "reset", "reset", "move", "end"]
    assert [(event["event"], event["table"]) for event in packed.events] == [
        (kind, "mine") for kind in kinds
    ]
    assert packed.events[0]["clocks"] == {"black": None, "white": None}
    assert client.events == []


async def test_an_event_follows_the_reply_of_the_command_that_caused_it(client, puppet):
    puppet("a1")
    await client.send(
        'seat w puppet\nwatch\nplay b e5\ngenmove w\nload {"game":"belt"}\nstart\nquit\n'
    )
    marks = "".join([(await client.read_to(b"\n\n"))[0] for _ in range(11)])
    assert marks == "===!=!=!=!="


async def test_events_come_while_a_reply_is_awaited(client):
    await client.do("game edaraz size=3 limit=4", "match random random", "match_watch 1")
    await client.do("match_watch 1", "match_wait 1")
    for game in (1, 2):
        events = [await client.event() for _ in range(6)]
        assert [event["event"] for event in events] == ["start", *["move"] * 4, "end"]
        assert {(e["match"], e["game"], "table" in e) for e in events} == {(1, game, False)}
        record = await client.json(f"match_record 1 {game}")
        assert [f"{event['who']} {event['move']}" for event in events[1:5]] == record["moves"]
    assert client.events == []


async def test_a_late_watcher_of_a_match_hears_its_game_from_the_start(client, puppet):
    puppet("e5", name="quick")
    heard = puppet("hang")
    await client.do("match quick puppet")
    await until(lambda: "genmove white" in heard())
    await client.do("match_watch 1", "match_stop 1")
    assert [(await client.event())["event"] for _ in range(3)] == ["start", "move", "end"]


@pytest.mark.parametrize(
    ("daemon", "cause"),
    [(Daemon(), "1 MiB behind"), (Daemon(Limits(backlog=0)), "no room for more events")],
)
async def test_a_watcher_that_never_reads_is_dropped(daemon, client, other, cause, capsys):
    other.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    for number in range(16):  # Each hears every event.
        await join(client, other, "watch", name := f"{number:064}")
        await other.do(f"at {name} watch")
    while daemon.connections.used == 2:
        await client.do("play b e5", "undo")
    assert usage(daemon) == {"connections": 1, "tables": 1}
    await until(lambda: cause in capsys.readouterr().err)


async def test_a_client_is_not_dropped_for_its_own_events_or_a_long_reply(client, other):
    await join(other, client, "watch")
    await client.do("watch", "at t watch")
    client.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    await client.send("help\n" * 600 + "play b e5\nundo\n" * 100)
    await wait_all_tasks_blocked(0.05)
    await other.do("play b a1")
    assert all([await client.reply() for _ in range(800)])
    await client.do("name")
    assert [event["table"] for event in client.events].count("t") == 1

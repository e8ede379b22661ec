"""Games with running clocks, between any mix of clients and bots."""

import json
from unittest.mock import ANY

import pytest
import trio

from tests.server.peers import Peer, Visitor, listening, skip, until, usage
from touchline.players.entrant import Entrant
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline.server.tokens import Tokens


@pytest.fixture
async def session(daemon):
    """A client in this process, which a mock clock cannot run ahead of."""
    async with daemon.running(), open_session(daemon, REFEREE) as session:
        yield session


async def test_clocks_run_and_a_flag_falls_unasked(autojump_clock, session):
    events = []
    session.on_event = events.append
    assert await session.execute("clocks") == {"black": None, "white": None}
    await session.execute("watch")
    await session.execute("start", "time=3+1")
    await trio.sleep(0.5)
    assert await session.execute("clocks") == pytest.approx({"black": 2500, "white": 3000}, abs=1)
    await session.execute("play", "b", "e5")
    await trio.sleep(3.04)
    assert [event["event"] for event in events] == ["start", "move"]
    await trio.sleep(0.02)
    assert events[1:] == [
        {"event": "move", "table": "main", "who": "black", "move": "e5", "turn": 1}
        | {"to_move": "white", "clocks": pytest.approx({"black": 3500, "white": 3000}, abs=1)},
        {"event": "end", "table": "main", "result": "B+T", "reason": "time"},
    ]
    assert await session.execute("clocks") == pytest.approx({"black": 3500, "white": 0}, abs=1)
    record = await session.execute("record")
    assert (record["times_ms"], record["winner"]) == (pytest.approx([500], abs=1), "(first)")


async def test_a_client_without_a_clock_has_no_limit(autojump_clock, session):
    await session.execute("start")
    await trio.sleep(80_000)
    await session.execute("play", "b", "e5")
    assert await session.execute("clocks") == {"black": None, "white": None}


async def test_a_game_that_is_taken_up_again_keeps_its_times(mock_clock, session):
    for move in ("b e5", "w a1", "b e6"):
        await session.execute("play", *move.split())
    await session.start_live("60+1", [10_000.0, 2000.0, 5000.0])
    assert await session.execute("clocks") == {"black": 47_000, "white": 59_000}
    await session.execute("play", "w", "a2")
    assert (await session.execute("record"))["times_ms"] == [10_000, 2000, 5000, 0]


async def test_two_clients_play_the_pie_and_a_proposal_in_one_write(client):
    moves = ["first komi:2", "second side:black", "black c3", "white propose", "black accept"]
    await client.do("game edaraz size=3 pie=on", "watch", "start time=600")
    assert (await client.event())["clocks"] == {"first": ANY, "second": ANY}
    await client.send("".join(f"play {move}\n" for move in moves))
    assert [await client.reply() for _ in moves] == ["="] * 5
    assert [f"{(e := await client.event())['who']} {e['move']}" for _ in moves] == moves
    assert (await client.event())["reason"] == "agreed"
    record = await client.json("record")
    assert (record["black"], record["white"], len(record["times_ms"])) == ("(second)", "(first)", 5)
    await client.do(f"load {await client.do('record')}")
    assert await client.do("final_score") == record["result"]


async def test_a_bot_keeps_its_seat_through_the_pie(client, puppet):
    heard = puppet("c3")
    await client.do("game edaraz size=3 pie=on", "seat first puppet", "watch", "start")
    assert (await client.event("move"))["move"] == "komi:0"
    await client.do("play second side:white")
    assert [(await client.event())["move"] for _ in range(2)] == ["side:white", "c3"]
    await client.do("play w resign")
    await until(lambda: heard()[-1] == "gameover B+R resign")


async def test_one_bot_can_take_both_seats_and_then_holds_nothing(daemon, client):
    await client.do("game edaraz size=3 limit=6", "play b c3", "seat b random", "seat w random")
    await client.do("watch", "start move-time=60")
    assert (await client.event())["turn"] == 1
    assert (await client.event("end"))["reason"] == "limit"
    record = await client.json("record")
    assert (record["black"], record["white"], record["opening"]) == ("random", "random-2", 1)
    await until(lambda: usage(daemon) == {"connections": 1, "tables": 1, "moves": 6})


async def test_a_thinking_bot_holds_up_no_other_table_and_can_be_cut_short(daemon, client, puppet):
    heard = puppet("hang")
    await client.do("table_open t", "at t seat b puppet", "at t start")
    await until(lambda: "genmove black" in heard())
    await client.do("play b e5", "at t state", "table_open copy t", "at copy play b e5")
    assert await client.ask("at t play b e5") == "? not allowed: puppet moves for black"
    assert (await client.ask("at t play w e5")).startswith("? illegal move: out-of-turn")
    await client.send("at t adjudicate Void aborted\nat t undo\nat t play b e5\n")
    assert [await client.reply() for _ in range(3)] == ["="] * 3
    await until(lambda: not daemon.processes.used)
    assert (await client.json("at t state"))["to_move"] == "white"


@pytest.mark.parametrize(
    ("answer", "clock", "reason"),
    [("die", "", "crash"), ("z9", "", "illegal"), ("hang", "move-time=0.05", "time")],
)
async def test_a_bot_forfeits_as_in_a_match(client, puppet, answer, clock, reason):
    puppet(answer)
    await client.do("seat b puppet", "watch", f"start {clock}")
    end, record = await client.event("end"), await client.json("record")
    assert (end["result"][:2], end["reason"]) == ("W+", reason)
    assert end["detail"] == record["detail"]
    assert "puppet" in end["detail"] and "secret" not in end["detail"]


async def test_a_bot_that_cannot_be_run_makes_the_game_void(daemon, client):
    daemon.roster.put(Entrant("missing", argv=("/no/such/bot",)))
    await client.do("seat w missing", "watch", "start")
    end = await client.event("end")
    assert (end["result"], "cannot start missing" in end["detail"]) == ("Void", True)


async def test_nothing_restarts_a_live_game(client):
    await client.do("start")
    for line in [
        *("undo", 'load {"game":"belt"}', "game belt", "boardsize 3", "clear_board", "komi 1"),
        *("start", "seat b random", "genmove b", "reg_genmove b", "time_settings 1 0 0"),
    ]:
        assert (await client.ask(line)).startswith("? not allowed: the game is live"), line
    await client.do("game", "is_legal b e5", "play b resign")
    assert (await client.ask("start")).startswith("? not allowed: the game is over")
    assert "times_ms" not in await client.do("clear_board", "record")


@pytest.mark.parametrize(
    ("options", "failure"),
    [
        ("time=soon", "unacceptable option: time"),
        ("move-time=0", "unacceptable option: move-time"),
        ("margin=nan", "unacceptable option: margin"),
        ("movetime=1", "unacceptable option: no key 'movetime'; did you mean move-time?"),
        ("60", "syntax error"),
    ],
)
async def test_a_bad_clock_starts_nothing(client, options, failure):
    assert (await client.ask(f"start {options}")).startswith(f"? {failure}")
    await client.do("clear_board")


@pytest.mark.parametrize("daemon", [Daemon(Limits(processes=1, moves=1))])
async def test_live_games_are_under_the_daemons_limits(daemon, client, puppet):
    puppet("a1")
    await client.do("seat b puppet", "seat w puppet", "table_open t", "at t seat w puppet")
    assert (await client.ask("start")).endswith("1 bot processes")
    await client.do("at t watch", "at t start", "at t play b e5")
    assert (await client.event("end"))["detail"].endswith("1 stored moves")
    await client.close()
    await until(lambda: not usage(daemon))


@pytest.mark.parametrize("daemon", [Daemon(Limits(moves=2000))])
async def test_filling_the_daemon_makes_nobody_else_lose_on_time(daemon, client, other):
    await client.do("watch", "start time=600")
    moves = ["black off>off", "white off>off"] * 999
    await other.do("load " + json.dumps({"game": "belt", "moves": moves}))
    assert (await other.ask("play b off>off")).startswith("? too large")
    await client.do("play b e5", "play w a1")
    assert (await client.ask("play b e6")).startswith("? too large")
    end = await client.event("end")
    assert (end["result"], "2,000 stored moves" in end["detail"]) == ("Void", True)
    assert daemon.moves.used == 2000


async def test_a_client_that_leaves_ends_its_game_and_its_bot(daemon, client, puppet):
    heard = puppet("hang")
    await client.do("seat b puppet", "start")
    await until(lambda: "genmove black" in heard())
    await client.close()
    await until(lambda: not usage(daemon))


async def test_a_remote_bot_sits_at_one_table_at_a_time(tmp_path, nursery):
    daemon = Daemon(bots=[Entrant("ann", remote=True)], tokens=Tokens(tmp_path / "league.toml"))
    async with listening(daemon) as port, await Peer.connect(port) as client:
        await client.do("seat b ann", "table_open t main", "table_open both main", "watch")
        assert (await client.ask("start")).startswith("? bot failed: ann is not logged in")
        nursery.start_soon(Visitor("ann", daemon.tokens.issue("ann")).visit, port)
        await until(lambda: daemon.lobby.is_free("ann"))
        await client.send("at both seat w ann\nat both start\nstart\nat t start\n")
        replies = [(await client.reply())[:12] for _ in range(4)]
        assert replies == ["=", "? not allowe", "=", "? bot failed"]
        await client.event("move")
        await client.send("at t watch\nplay w resign\nat t start\n")  # A rematch, at once.
        assert [await client.reply() for _ in range(3)] == ["="] * 3
        assert (await client.event("move"))["who"] == "white"
        assert (await client.event("move"))["table"] == "t"


async def test_only_a_watcher_of_a_live_game_is_never_idle(mock_clock, client, other):
    await client.do("start", "watch")
    await other.do("watch")
    await skip(mock_clock, 601)
    assert await other.reply() is None
    await skip(mock_clock, 6000)
    await client.do("play b resign")
    await skip(mock_clock, 601)
    assert await client.reply() is None


async def test_genmove_runs_the_clock_that_a_controller_sets(client, puppet):
    heard = puppet("a1", "a2", "a3", "b1")
    await client.do("seat b puppet", "seat w puppet", "time_settings 300 30 5", "time_left b 25 2")
    assert await client.do("reg_genmove b", "history") == ""
    await client.do("genmove b", "genmove w", "genmove b")
    assert "time_settings 300 30 5" in heard()
    told = [line.split()[1:] for line in heard() if line.startswith("time_left")]
    assert [(who, stones) for who, _, stones in told] == [
        *[("black", "2")] * 2,
        ("white", "0"),
        ("black", "1"),
    ]
    assert [seconds for _, seconds, _ in told[:3]] == ["25", "25", "300"]


async def test_a_bot_that_overruns_its_time_left_changes_nothing(client, puppet):
    puppet("hang")
    await client.do("seat b puppet", "time_left b 0.05 0")
    assert (await client.ask("genmove b")).startswith("? bot failed: puppet gave no reply in 0.05")
    assert await client.do("history") == ""
    for line in ("time_left b -1 0", "time_settings 1 1 0.5", "time_settings x 0 0"):
        assert (await client.ask(line)).startswith("? syntax error")

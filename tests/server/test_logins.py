"""Tokens, logins and remote bots' games, on a daemon in this process."""

import socket

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from tests.server.peers import Peer, Visitor, listening, until, usage
from touchline.cli import ports
from touchline.errors import Absent
from touchline.players.entrant import Entrant
from touchline.server import tcp
from touchline.server.commands import LEAGUE
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens
from touchline_protocol.address import Address

REFUSAL = "? not allowed: wrong name or token"


@pytest.fixture
async def daemon(tmp_path):
    bots = [Entrant(name, remote=True) for name in ("ann", "bob")]
    return Daemon(
        bots=[*bots, Entrant("house", sample="random")], tokens=Tokens(tmp_path / "league.toml")
    )


@pytest.fixture
async def admit(daemon, port, nursery):
    async def admit(name):
        visitor = Visitor(name, daemon.tokens.issue(name))
        nursery.start_soon(visitor.visit, port)
        await until(lambda: daemon.lobby.is_free(name))
        return visitor

    return admit


def test_only_the_newest_token_holds_and_only_its_hash_is_kept(tmp_path):
    server, issuer = Tokens(tmp_path / "league.toml"), Tokens(tmp_path / "league.toml")
    assert not server.admits("ann", "")
    old, other = issuer.issue("ann"), issuer.issue("bob")
    assert server.admits("ann", old) and not server.admits("ann", other)
    new = issuer.issue("ann")
    assert server.admits("ann", new) and not server.admits("ann", old)
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o077 == 0
    assert not {old, other, new} & set(file.read_text().split())
    assert not any(server.admits("ann", word) for word in file.read_text().split())


@pytest.mark.parametrize("line", ["ann x{ann}", "bob {ann}", "{ann} ann", "house {house}"])
async def test_a_wrong_login_is_slow_closed_and_logged_without_its_token(
    mock_clock, daemon, client, nursery, capsys, line
):
    async def log_in():
        replies.append(await client.ask(f"login {line.format(**tokens)}\nname"))

    tokens, replies = {name: daemon.tokens.issue(name) for name in ("ann", "house")}, []
    nursery.start_soon(log_in)
    for seconds in (0.99, 0.02):
        await wait_all_tasks_blocked(0.05)
        assert not replies
        mock_clock.jump(seconds)
    await wait_all_tasks_blocked(0.05)
    assert (replies, await client.reply()) == ([REFUSAL], None)
    log = capsys.readouterr().err
    assert "login refused" in log
    assert not any(token in log for token in tokens.values())


async def test_a_bot_that_is_logged_in_is_never_idle(mock_clock, daemon, port, nursery):
    nursery.start_soon(Visitor("ann", daemon.tokens.issue("ann")).visit, port)
    for _ in range(3):
        await wait_all_tasks_blocked(0.05)
        assert daemon.lobby.is_free("ann")
        mock_clock.jump(1000)


async def test_a_new_login_replaces_the_old(daemon, port, admit, client, nursery):
    old = await admit("ann")
    new = Visitor("ann", old.token)
    nursery.start_soon(new.visit, port)
    await until(lambda: new.heard and daemon.lobby.is_free("ann") and daemon.connections.used == 2)
    await client.do("seat b ann", "genmove b")
    assert new.heard[0][-1] == "genmove black"
    assert old.heard == [["list_commands", "version"]]


async def test_a_new_token_drops_the_bot(daemon, admit):
    await admit("ann")
    daemon.tokens.issue("ann")
    await until(lambda: not usage(daemon))
    with pytest.raises(Absent):
        await daemon.lobby.lease("ann")


async def test_a_match_waits_for_its_bots_and_a_seat_does_not(admit, client):
    await client.do("boardsize 3", "seat b ann", "match ann bob")
    assert (await client.ask("genmove b")).startswith("? bot failed: ann is not logged in")
    assert (await client.ask("match ann ann")).startswith("? not allowed")
    ann = await admit("ann")
    assert (await client.json("match_wait 1 0.1"))["played"] == 0
    await admit("bob")
    assert (await client.json("match_wait 1"))["played"] == len(ann.results) == 2


async def test_two_clients_share_the_bots_one_game_at_a_time(port, admit, client):
    ann, _ = await admit("ann"), await admit("bob")
    async with await Peer.connect(port) as other:
        await client.do("game edaraz size=3 limit=6", "match ann bob games=4")
        await other.do("game belt limit=6", "match bob ann games=4")
        for each in (client, other):
            assert (await each.json("match_wait 1"))["played"] == 4
    assert [reason for _, reason in ann.results] == ["limit"] * 8


async def test_a_bot_that_returns_gets_the_whole_game_and_one_genmove(port, admit, client):
    async def think(game):
        dropping = len(ann.heard) == 1 and game.turn == 4
        return None if dropping else game.legal_moves()[0]

    ann, _ = await admit("ann"), await admit("bob")
    ann.think = think
    await client.do("game edaraz limit=6", "match ann bob games=1 time=100")
    await until(lambda: ann.heard[0].count("genmove black") == 3)
    await trio.sleep(0.5)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(ann.visit, port)
        await client.do("match_wait 1")
        nursery.cancel_scope.cancel()
    record = await client.json("match_record 1 1")
    _, _, set_up, *moves, clock, genmove, gameover = ann.heard[1]
    assert set_up == f"game {record['game']}"
    assert moves == [f"play {move}" for move in record["moves"][:4]]
    assert (genmove, gameover) == ("genmove black", f"gameover {record['result']} limit")
    left_ms = [int(line.split()[2]) for line in (clock, ann.heard[0][-2])]
    assert 0 < left_ms[0] < left_ms[1] <= 100_000, "its clock ran on"


@pytest.mark.parametrize(("answer", "reason"), [(None, "time"), ("z9", "illegal")])
async def test_a_bot_that_forfeits_is_gone(daemon, admit, client, answer, reason):
    async def think(game):
        return answer

    ann, _ = await admit("ann"), await admit("bob")
    ann.think = think
    await client.do(f"match ann bob move-time={0.3 if reason == 'time' else 60}")
    await until(lambda: not daemon.lobby.is_present("ann"))
    while not (status := await client.json("match_wait 1 0.02"))["played"]:
        pass
    assert (status["done"], status["wins"]) == (False, {"ann": 0, "bob": 1})
    assert (await client.json("match_record 1 1"))["reason"] == reason


async def test_a_leagues_port_is_only_for_logging_in(daemon):
    async with listening(daemon, LEAGUE) as port, await Peer.connect(port) as client:
        assert (await client.ask("match random random")).startswith("? unknown command")
        assert await client.do("known_command login") == "true"


@pytest.mark.parametrize(("host", "warned"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_listening_beyond_loopback_without_tls_warns(monkeypatch, capsys, host, warned):
    class Unbound(socket.socket):
        def getsockname(self):
            return host, 7070

    with Unbound() as listener:
        monkeypatch.setattr(tcp, "listen", lambda address: listener)
        ports.open_port(Address(host, 7070), None, None)
    announcement, *warnings = capsys.readouterr().err.splitlines()
    assert announcement == f"listening on {host}:7070"
    assert ["without TLS" in warning for warning in warnings] == [True] * warned

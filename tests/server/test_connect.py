"""`touchline connect` and TLS, with real bot processes."""

import shlex
import socket
import ssl
from contextlib import ExitStack, suppress

import pytest
import trio
import trustme

from tests.server.peers import LOOPBACK, Peer, listening, until
from tests.support import running, touchline, wait_for
from touchline.client import relay as calling
from touchline.client.calling import Server
from touchline.client.relay import BotRelay
from touchline.errors import UserError
from touchline.players.entrant import Entrant
from touchline.server import tcp
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens
from touchline_protocol import Client, Failure
from touchline_protocol.address import Address

ROSTER = "[bots.ann]\nremote = true\n"


@pytest.fixture
async def daemon(tmp_path):
    return Daemon(bots=[Entrant("ann", remote=True)], tokens=Tokens(tmp_path / "league.toml"))


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate = authority.issue_cert(LOOPBACK)
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    return authority


@pytest.fixture
def server_tls(authority, tmp_path):
    return tcp.load_certificate(tmp_path / "cert.pem", tmp_path / "key.pem")


def trusting(authority):
    return ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())


def caller(daemon, port, target="random", *, token=None, tls=None):
    token = token or daemon.tokens.issue("ann")
    return BotRelay(Entrant.parse(f"ann={target}"), token, Server(Address(LOOPBACK, port), tls))


@pytest.mark.parametrize("target", ["random", "msgpack:random"])
async def test_a_bot_plays_a_match(daemon, port, client, nursery, target):
    nursery.start_soon(caller(daemon, port, target).stay_connected)
    await until(lambda: daemon.lobby.is_free("ann"))
    assert daemon.lobby.player("ann").bot.msgpack == target.startswith("msgpack")
    await client.do("game edaraz size=3 limit=8", "match ann random", "match_wait 1")
    for game in (1, 2):
        assert (await client.json(f"match_record 1 {game}"))["detail"] == ""


async def test_a_bot_that_lasts_one_game_is_not_backed_off(
    daemon, port, client, nursery, monkeypatch
):
    async def note(pause):
        pauses.append(pause)
        return await back_off(pause)

    pauses, back_off = [], calling._back_off
    monkeypatch.setattr(calling, "_back_off", note)
    script = """while read command rest; do case $command in
        list_commands) printf '= play genmove\\n\\n';; *) printf '= resign\\n\\n';; esac; done"""
    nursery.start_soon(caller(daemon, port, shlex.join(["sh", "-c", script])).stay_connected)
    await client.do("match ann random games=4")
    assert (await client.json("match_wait 1"))["wins"] == {"ann": 0, "random": 4}
    assert pauses[:4] == [0, 0.1, 0.1, 0.1]


@pytest.mark.parametrize("target", ["random", "msgpack:random"])
async def test_a_bot_that_is_turned_away_is_told_why(daemon, port, target):
    async def vet(player):
        raise UserError("not\x1b today")

    daemon.lobby.vet = vet
    with pytest.raises(UserError, match=r"refused the bot: not\\x1b today$"):
        await caller(daemon, port, target).stay_connected()


@pytest.mark.parametrize(
    ("target", "token", "cause"),
    [
        ("cat", "wrong", "refused the login: not allowed"),
        ("true", None, "ended before it gave any reply"),
        ("/no/such/bot", None, "cannot start ann"),
    ],
)
async def test_what_a_retry_would_not_mend_ends_it(daemon, port, target, token, cause):
    with pytest.raises(UserError, match=cause):
        await caller(daemon, port, target, token=token).stay_connected()


async def test_the_wrong_authority_never_sees_the_token(daemon, server_tls, capsys):
    async with listening(daemon, tls=server_tls) as port:
        with pytest.raises(UserError, match=r"is not trusted.*--tls-ca"):
            await caller(daemon, port, "cat", tls=trusting(trustme.CA())).stay_connected()
    assert "logged in" not in capsys.readouterr().err


async def test_a_forgotten_tls_flag_is_suggested(daemon, server_tls, nursery, capsys):
    async with listening(daemon, tls=server_tls) as port:
        nursery.start_soon(caller(daemon, port, "cat").stay_connected)
        await until(lambda: "does it need --tls?" in capsys.readouterr().err)


async def test_a_client_may_half_close_under_tls(daemon, server_tls, authority):
    async with (
        listening(daemon, tls=server_tls) as port,
        await Peer.connect(port, trusting(authority)) as client,
    ):
        await client.send("help\n" * 100 + "name")
        await client.stream.transport_stream.send_eof()
        with trio.fail_after(60):
            assert [await client.reply() for _ in range(101)][-1] == "= Touchline"


def test_a_bad_certificate_is_named(authority, tmp_path):
    with pytest.raises(UserError, match=r"ca\.pem.*not a PEM certificate and its unencrypted key"):
        tcp.load_certificate(tmp_path / "ca.pem", tmp_path / "key.pem")


def test_a_token_is_only_for_a_remote_bot(tmp_path):
    (tmp_path / "league.toml").write_text(ROSTER)
    done = touchline("token", "bob", "--config", "league.toml", cwd=tmp_path, status=2)
    assert (done.stdout, "has no remote bot 'bob'" in done.stderr) == ("", True)


def test_over_tls_through_a_restart_until_the_token_is_revoked(authority, tmp_path):
    def serve(port):
        tls = "--tls-cert", "cert.pem", "--tls-key", "key.pem"
        return running("serve", "--config", "league.toml", "--listen", port, *tls, cwd=tmp_path)

    def ann_moves():
        with ExitStack() as cleanup:
            plain = socket.create_connection((LOOPBACK, port))
            link = trusting(authority).wrap_socket(plain, server_hostname=LOOPBACK)
            client = Client(cleanup.enter_context(link).sendall, link.recv, cleanup)
            client.seat("black", "ann")
            with suppress(Failure):
                return client.genmove("black")

    (tmp_path / "league.toml").write_text(ROSTER)
    token = touchline("token", "ann", "--config", "league.toml", cwd=tmp_path).stdout
    (tmp_path / "ann.token").write_text(token)
    login = "--name", "ann", "--token-file", "ann.token", "--tls-ca", "ca.pem"
    with ExitStack() as stack:
        first = stack.enter_context(serve(0))
        port = first.port()
        bot = stack.enter_context(running("connect", port, *login, "random", cwd=tmp_path))
        wait_for(ann_moves)
        first.process.terminate()
        assert first.wait() == 143
        second = stack.enter_context(serve(port))
        second.port()
        wait_for(ann_moves)
        Tokens(tmp_path / "league.toml").issue("ann")
        assert bot.wait() == 2
        assert "refused the login" in bot.stderr
        logs = first.stderr + second.stderr + bot.stderr
    assert token.strip() not in logs and "Traceback" not in logs

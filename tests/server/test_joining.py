"""Invitations, `touchline join` and `touchline token`."""

import pytest
import trio

from tests.server.hosts import hosting, remote
from tests.server.peers import Peer, Visitor, listening, skip, until
from tests.support import json_lines, running, touchline, wait_for
from touchline.server.commands import LEAGUE
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens

LADDER = 'format = "ladder"\n'


async def join(host, name, invitation):
    async with await Peer.connect(host.port) as peer:
        return await peer.ask(f"join {name} {invitation}")


async def test_bots_join_an_empty_ladder_in_either_format_and_play(tmp_path, nursery):
    async with hosting(tmp_path, LADDER) as host, await Peer.connect(host.port) as peer:
        invitation = host.tokens.invite()
        tokens = {"ann": (await join(host, "ann", invitation))[2:]}
        _, tokens["bob"] = await peer.call("join", "bob", invitation)
        for name, token in tokens.items():
            nursery.start_soon(Visitor(name, token).visit, host.port)
        await until(lambda: host.records)
        assert host.games().keys() == {"ann", "bob"}


async def test_a_name_is_given_once_and_max_bots_holds_in_a_rush(tmp_path):
    async def rush(name):
        replies.append(await join(host, name, invitation))

    async with hosting(tmp_path, f"{LADDER}max_bots = 4\n{remote('Listed')}") as host:
        invitation = host.tokens.invite()
        for name, phrase in [("lISTED", "not allowed"), ("a/b", "syntax"), ("..", "syntax")]:
            assert (await join(host, name, invitation)).startswith(f"? {phrase}")
        for names, admitted, phrase in [
            (["ann", "Ann", "ANN", "ann"], 1, "not allowed"),
            (["b", "c", "d", "e", "f"], 2, "too large"),
        ]:
            replies = []
            async with trio.open_nursery() as nursery:
                for name in names:
                    nursery.start_soon(rush, name)
            assert sum(reply.startswith("= ") for reply in replies) == admitted
            assert (
                sum(reply.startswith(f"? {phrase}") for reply in replies) == len(names) - admitted
            )
        assert len(host.daemon.roster) == 4


@pytest.mark.parametrize("setting", ['format = "knockout"', 'sprt = "0,10"'])
async def test_nobody_joins_a_league_that_could_give_it_no_game(tmp_path, setting):
    async with hosting(tmp_path, f"{setting}\n{remote('ann', 'bob')}") as host:
        assert (await join(host, "cyd", host.tokens.invite())).startswith("? not allowed")
        assert not host.tokens.has_issued("cyd")


@pytest.mark.parametrize("line", ["join bob {revoked}", "join bob {token}", "login * {invitation}"])
async def test_a_wrong_invitation_is_slow_closed_and_not_logged(
    mock_clock, tmp_path, nursery, capsys, line
):
    async def ask():
        replies.append(await peer.ask(f"{line.format(**secrets)}\nname"))

    tokens, replies = Tokens(tmp_path / "league.toml"), []
    secrets = {
        "revoked": tokens.invite(),
        "invitation": tokens.invite(),
        "token": tokens.issue("a"),
    }
    async with listening(Daemon(tokens=tokens), LEAGUE) as port, await Peer.connect(port) as peer:
        await peer.do("name")
        nursery.start_soon(ask)
        log = await until(lambda: capsys.readouterr().err)
        await skip(mock_clock, 0.99)
        assert not replies
        await skip(mock_clock, 0.02)
        await until(lambda: replies)
        assert replies[0].startswith("? not allowed: wrong") and await peer.reply() is None
    assert not any(secret in log + replies[0] for secret in secrets.values())


def test_from_the_command_line_through_a_reload_a_typo_and_a_restart(tmp_path):
    def run(*args, status=0):
        return touchline(*args, cwd=tmp_path, status=status)

    def league():
        return running("league", "run", file, "--listen", 0, "--json", cwd=tmp_path)

    def connect(name):
        login = "--name", name, "--token-file", f"{name}.token"
        return running("connect", ladder.port(), *login, "random", cwd=tmp_path)

    file = tmp_path / "ladder.toml"
    file.write_text(text := LADDER + "rules = { size = 2, limit = 4 }\n")
    (tmp_path / "invitation").write_text(run("token", "--invite", "--config", file).stdout)
    with league() as ladder:
        joined = run("join", ladder.port(), "--name", "ann", "--invite-file", "invitation")
        (tmp_path / "ann.token").write_text(joined.stdout)
        file.write_text(text := text + remote("bob"))
        early = run("token", "bob", "--config", file)
        assert "league reload" in early.stderr
        (tmp_path / "bob.token").write_text(early.stdout)
        with connect("bob") as bob:
            assert (bob.wait(), "league reload" in bob.stderr) == (2, True)
        run("league", "reload", file)
        ladder.process.kill()

    file.write_text(text + "a typo")
    renewed = run("token", "bob", "--config", file)
    assert "not valid TOML" in renewed.stderr
    (tmp_path / "bob.token").write_text(renewed.stdout)
    file.write_text(text)
    with league() as ladder, connect("ann"), connect("bob"):
        taken = run("join", ladder.port(), "--name", "Ann", "--invite-file", "invitation", status=2)
        assert "is taken" in taken.stderr
        first = wait_for(lambda: ladder.stdout.rpartition("\n")[0])
        assert json_lines(first)[0]["versions"].keys() == {"ann", "bob"}

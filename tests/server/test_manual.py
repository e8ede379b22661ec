"""What the manual says of the protocol is true."""

import re
from typing import get_args

import pytest

import touchline.games
from tests.server.peers import Peer, Visitor, listening
from tests.server.transcript import replay
from tests.support import ROOT
from touchline.cli.serve import serve
from touchline.games import GAMES, new_game
from touchline.players.entrant import Entrant
from touchline.server.commands import LEAGUE, REFEREE
from touchline.server.daemon import Daemon
from touchline.server.tokens import Tokens
from touchline_protocol import Client
from touchline_protocol.messages import Phrase

MANUAL = (ROOT / "docs/protocol.md").read_text()
BLOCKS = re.findall(r"```text\n(.*?)```", MANUAL, re.DOTALL)


def section(heading):
    return re.split(r"\n#+ ", MANUAL.partition(f"# {heading}\n")[2])[0]


def first_column(heading):
    cells = re.findall(r"^\| (.*?) \|", section(heading), re.MULTILINE)
    return re.findall(r"`(.*?)`", " ".join(cells).replace("\\|", "|"))


def test_the_commands():
    usages = first_column("Commands")
    assert sorted(usages) == sorted(command.usage for command in REFEREE)
    assert usages[usages.index("protocol_version") :] == [command.usage for command in LEAGUE]


def test_the_failures():
    assert first_column("Failures") == list(get_args(Phrase))


def test_the_keys_of_the_state():
    keys = {key for name in GAMES for key in new_game(name).state()}
    assert set(first_column("The state")) == keys


def test_the_limits_and_their_flags():
    rows = re.findall(r"\| ([0-9,]+) \| `(--\S+)` \|", section("Limits"))
    flags = {flag.opts[0]: flag.default for flag in serve.params if "--max-" in flag.opts[0]}
    assert {flag: int(limit.replace(",", "")) for limit, flag in rows} == flags


@pytest.mark.parametrize(
    "block", [block for block in BLOCKS if block.startswith("> ")], ids=lambda block: block[2:12]
)
async def test_an_exchange(client, block):
    await replay(client, block)


async def test_what_a_bot_hears(tmp_path, nursery):
    async def think(game):
        return ["a1", "b3", "resign"][game.turn]

    tokens = Tokens(tmp_path / "league.toml")
    commands = "game", "play", "genmove", "gameover"
    bots = [Visitor(name, tokens.issue(name), commands) for name in ("ann", "bob")]
    daemon = Daemon(bots=[Entrant(bot.name, remote=True) for bot in bots], tokens=tokens)
    async with listening(daemon) as port, await Peer.connect(port) as client:
        for bot in bots:
            bot.think = think
            nursery.start_soon(bot.visit, port)
        await client.do("game edaraz size=2 limit=50", "match ann bob games=1", "match_wait 1")
    heard = "\n".join(bots[0].heard[0])
    assert f"```text\n{heard}\n```" in (ROOT / "docs/bot-protocol.md").read_text()


def test_embedding_names_the_whole_api():
    page = (ROOT / "docs/embedding.md").read_text()
    names = [*touchline.games.__all__, *(name for name in vars(Client) if name[0] != "_")]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", page)] == []

import json
from pathlib import Path
from unittest.mock import ANY

import pytest

import touchline
from tests.games.toy import Toy
from tests.server.peers import Peer, until
from tests.server.transcript import replay
from touchline.games import GAMES, Edaraz
from touchline.server.commands import REFEREE
from touchline_protocol.text import render

TRANSCRIPTS = sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
RECORD = {"game": "edaraz size=3", "moves": ["black b2"], "result": "B+T", "reason": "time"}

# A call, and its typed result: the value, or else its type. A Refused is a failure's phrase.
Refused = type("Refused", (str,), {})
TOUR = [
    (["protocol_version"], 2),
    (["name"], "Touchline"),
    (["version"], touchline.__version__),
    (["known_command", "PLAY"], True),
    (["list_commands"], list(REFEREE.names())),
    (["help", "undo"], "undo: Take back the last move or adjudication."),
    (["games"], ["belt", "edaraz"]),
    (["game", "belt", "size=5"], None),
    (["free_space"], str),
    (["game", "edaraz", "limit=4"], None),
    (["boardsize", 3], None),
    (["komi", 5.0], None),
    (["clear_board"], None),
    (["game"], "edaraz size=3 komi=5 pie=off handicap=0 lifeline=placed limit=4"),
    (["play", "b", "c3"], None),
    (["is_legal", "w", "c3"], False),
    (["history"], ["black c3"]),
    (["score"], list),
    (["legal_moves"], list),
    (["state"], dict),
    (["showboard"], str),
    (["svg"], str),
    (["adjudicate", "void", "aborted"], None),
    (["final_score"], "Void"),
    (["undo"], None),
    (["table_open", "Copy", "main"], None),
    (["load", RECORD], None),
    (["record"], RECORD | {"format": 1, "game": ANY}),
    (["at", "Copy", "history"], ["black c3"]),
    (["tables"], ["main", "Copy"]),
    (["table_close", "Copy"], None),
    (["bots"], ["greedy", "random", "search"]),
    (["bot", "mine", "random"], Refused("not allowed")),
    (["undo"], None),
    (["seat", "w", "random"], None),
    (["time_settings", 600, 30, 5], None),
    (["time_left", "w", 100, 0], None),
    (["reg_genmove", "w"], str),
    (["genmove", "w"], str),
    (["table_share"], dict),
    (["table_join", "main", "0"], Refused("not allowed")),
    (["game", "edaraz", "size=3", "limit=4"], None),
    (["watch", "off"], None),
    (["start"], None),
    (["clocks"], {"black": None, "white": None}),
    (["match", "random", "random", "games=1", "seed=1"], 1),
    (["match_wait", 1], dict),
    (["match_watch", 1], None),
    (["match_status", 1], dict),
    (["match_stop", 1], dict),
    (["match_record", 1, 1], dict),
    (["quit"], None),
]


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
async def test_transcript(client, path):
    await replay(client, path.read_text())


async def test_every_command_in_both_formats(port):
    assert {call[0] for call, _ in TOUR} == set(REFEREE.names()) - {"login", "join"}
    async with await Peer.connect(port) as text, await Peer.connect(port) as packed:
        for call, expected in TOUR:
            reply, (error, result) = await text.ask(render(call)), await packed.call(*call)
            if isinstance(expected, Refused):
                assert (reply, error.partition(":")[0]) == (f"? {error}", expected)
                continue
            assert error is None, call
            if isinstance(expected, type):
                assert type(result) is expected, call
            else:
                assert (type(result), result) == (type(expected), expected), call
            if call[0] == "match_record":
                assert json.loads(reply[2:])["moves"] == result["moves"]
            elif call[0] not in ("genmove", "reg_genmove", "table_share"):
                assert reply.split() == ["=", *render(result).split()], call
        assert (await text.reply(), await packed.message()) == (None, None)


@pytest.mark.parametrize(
    ("line", "failure"),
    [
        ("plya b e5", "unknown command: plya; did you mean play?"),
        ("help plya", "unknown command"),
        ("name now", "syntax error: usage: name"),
        ("boardsize nine", "syntax error"),
        ("boardsize 3.5", "unacceptable size"),
        ("komi 1e1", "syntax error"),
        ("game belt size=9 size=9", "unacceptable option"),
        ("adjudicate B+T resign", "syntax error"),
        ("free_space", "not allowed"),
        ("load [1]", "syntax error: not a record"),
        ('load {"format":2,"game":"belt"}', "syntax error: this record has format 2"),
        ('load {"game":"chess"}', "not found"),
        ('load {"game":"edaraz","moves":["e5"]}', "syntax error"),
        ("table_open main", "not allowed"),
        ("table_open ../x", "syntax error: a name is"),
        ("table_open " + "x" * 65, "syntax error: a name is"),
        ("table_open x nowhere", "not found"),
        ("table_close main", "not allowed"),
        ("at MAIN state", "not found"),
        ("at main at main state", "syntax error"),
        ("seat b Random", "not found: the roster has no bot 'Random'; did you mean random?"),
        ("genmove w", "illegal move: out-of-turn"),
        ("match random nobody", "not found"),
        ("match random greedy games=0", "unacceptable option: games"),
        ("match random greedy games=1 GAMES=2", "unacceptable option: games is given twice"),
        ("match random greedy time=soon", "unacceptable option: time"),
        ("match random greedy 5", "syntax error"),
        ("match_status 0", "not found"),
        ("match_wait 1 -1", "syntax error"),
    ],
)
async def test_a_failure_names_its_cause(client, line, failure):
    assert (await client.ask(line)).startswith(f"? {failure}")


async def test_tables_are_apart_and_private(port, client):
    await client.do("game belt", "play b 3,3", "table_open new", "table_open copy main")
    await client.do("at copy play w 9,9", "undo")
    assert await client.do("at copy history") == "black off>3,3\nwhite off>9,9"
    assert await client.do("history") == ""
    assert (await client.json("at new state"))["game"] == "edaraz"
    assert (await client.ask('at new load {"game":"edaraz","moves":["w e5"]}')).startswith("?")
    await client.do("at copy table_close copy")
    assert (await client.json("state"))["game"] == "belt"
    async with await Peer.connect(port) as other:
        assert await other.do("tables") == "main"


async def test_only_options_that_were_named_survive_a_new_size(client):
    assert "pieces=34" in await client.do("game belt", "boardsize 9", "game")
    assert "pieces=20" in await client.do("game belt pieces=20", "boardsize 9", "komi 0", "game")
    assert (await client.ask("komi 1")).startswith("? unacceptable option")


async def test_a_record_brings_back_the_whole_state(client):
    await client.do("game edaraz size=3 pie=on", "play first komi:2", "play second side:black")
    await client.do("play b c3", "play w resign")
    record, state = await client.do("record"), await client.json("state")
    await client.do("game belt", f"load {record}")
    assert await client.json("state") == state
    wrong = record.replace("B+R", "W+R")
    assert await client.ask(f"load {wrong}") == "? syntax error: the moves end in B+R, not W+R"


async def test_a_third_game_needs_no_change_to_the_server(client, monkeypatch):
    monkeypatch.setitem(GAMES, "toy", Toy)
    assert await client.do("games") == "belt edaraz toy"
    assert await client.do("game toy", "boardsize 3", "play b 2", "legal_moves") == "1 3"
    assert await client.ask("play w 2") == "? illegal move: occupied (2 is filled)"
    assert (await client.do("showboard")).endswith(". X .")
    assert "<svg" in await client.do("svg")
    record = await client.do("play w 1", "play b 3", "record")
    assert await client.do("game belt", f"load {record}", "final_score") == "B+"
    assert await client.do("undo", "score") == "1 1"


@pytest.mark.parametrize(("method", "line"), [("apply", "play b e5"), ("state", "at main state")])
async def test_a_bug_in_a_game_fails_only_its_command(client, monkeypatch, capsys, method, line):
    monkeypatch.setattr(Edaraz, method, lambda *args: 1 / 0)
    assert (await client.ask(line)).startswith("? internal error: ZeroDivisionError")
    await client.do("game belt", "play b 3,3", "state")
    await until(lambda: "Traceback" in capsys.readouterr().err)

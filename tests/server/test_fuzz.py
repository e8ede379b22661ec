"""Random conversations, in both wire formats at once."""

import json

import trio
from hypothesis import given
from hypothesis import strategies as st

from tests.server.peers import Peer, listening, until, usage
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline_protocol.messages import Failure
from touchline_protocol.text import render

PICK = "a move from the legal list"
WORDS = """
    b W first second main t belt edaraz size=2 size=5 pie=on handicap=2 limit=3 komi=-1 pieces=4
    a1 B2 c3 z99 release propose accept decline resign komi:1 side:white 2,2 off>off 2,2>3,3;1,1
    B+T time Void aborted 0 2 3.0 -1 .5 1e9 nan random play state undo
"""
words = st.sampled_from(WORDS.split())
records = st.fixed_dictionaries(
    {"game": st.sampled_from(["edaraz size=2", "belt size=5", "", 7])},
    optional={
        "format": st.integers(0, 2),
        "moves": st.lists(st.lists(words, max_size=3).map(" ".join), max_size=3),
        "result": st.none() | words,
        "reason": st.none() | words,
    },
)
# Those that start a process, end the conversation or deal in secrets have tests of their own.
APART = {"genmove", "reg_genmove", "match", "quit", "login", "join", "table_share", "table_join"}
names = st.sampled_from(sorted(set(REFEREE.names()) - APART))
starts = st.sampled_from(["edaraz size=2", "edaraz size=3 pie=on", "belt size=5"])
useful = st.sampled_from(
    [[PICK], ["undo"], ["state"], ["table_open", "t", "main"], ["watch"], ["start"]]
)


def calls(arguments):
    plain = st.builds(lambda name, args: [name, *args], names, st.lists(arguments, max_size=3))
    call = st.one_of(useful, plain, records.map(lambda record: ["load", record]))
    return st.lists(call | plain.map(lambda call: ["at", "t", *call]), max_size=25)


@given(starts, calls(words | st.integers(-2, 20) | st.sampled_from([2.0, 2.5, 1e-7])))
def test_text_and_msgpack_agree(start, conversation):
    async def converse():
        daemon = Daemon()
        async with listening(daemon) as port:
            async with await Peer.connect(port) as text, await Peer.connect(port) as packed:
                for call in [["game", *start.split()], *conversation, ["record"], ["state"]]:
                    if call == [PICK]:
                        state = await text.json("state")
                        call = ["play", state["to_move"] or "b", *state["legal"][-1:]]
                    reply, (error, result) = await text.ask(render(call)), await packed.call(*call)
                    if isinstance(result, dict) and "times_ms" in result:  # They cannot agree.
                        assert json.loads(reply[2:])["moves"] == result["moves"]
                    elif error:
                        assert (reply, result) == (f"? {error}", None)
                    else:
                        assert reply.split() == ["=", *render(result).split()]
                assert text.events == packed.events
            await until(lambda: not usage(daemon))

    trio.run(converse)


@given(
    starts, calls(words | st.text(max_size=40) | st.from_regex(r"-?[0-9.]{1,40}", fullmatch=True))
)
def test_a_command_succeeds_or_changes_nothing(start, conversation):
    def snapshot(session):
        tables = {name: handle.table for name, handle in session.handles.items()}.items()
        return {name: (t.game.state(), t.game.history[:], t.description) for name, t in tables}

    async def converse():
        daemon = Daemon(Limits(tables=2, moves=4))
        async with daemon.running(), open_session(daemon, REFEREE) as session:
            await session.execute("game", start)
            for call in conversation:
                if call == [PICK]:
                    call = [
                        "play",
                        session.table.game.to_move or "b",
                        *session.table.game.legal_moves()[-1:],
                    ]
                before = snapshot(session)
                try:
                    await session.execute(*map(render, call))
                except Failure as failure:
                    assert failure.phrase != "internal error"
                    assert snapshot(session) == before
                stored = sum(len(each.table.game.history) for each in session.handles.values())
                assert daemon.moves.used == stored <= 4
                assert daemon.tables.used == len(session.handles) <= 2
        assert not usage(daemon)

    trio.run(converse)

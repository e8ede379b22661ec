"""Whatever bytes a bot sends, in whatever pieces, the outcome is a move or a printable forfeit."""

import os
from itertools import pairwise

import msgpack
import trio
from hypothesis import example, given
from hypothesis import strategies as st
from trio.testing import MockClock, wait_all_tasks_blocked

from touchline.arbiter.player_participant import PlayerParticipant
from touchline.arbiter.spec import Terms
from touchline.errors import BotFault
from touchline.games import new_game
from touchline.nurseries import background
from touchline.players.clock import Clock, TimeControl
from touchline.players.conversation import Conversation
from touchline.players.entrant import Entrant
from touchline.players.link import Link
from touchline.players.player import Player
from touchline.players.transcript import Transcript
from touchline.processes.channel import PipeChannel
from touchline.processes.excerpt import Excerpt

MOVES = ["c3", "B2", "z99", "resign", "propose", "komi:1", "3,3", "1,1>2,2", "pass", ""]
cuts = st.lists(st.integers(0, 80), max_size=4)
games = st.sampled_from(["edaraz size=3", "belt size=6"])
fragments = st.sampled_from(["=", "?", " ", "\n", "\n\n", "\r\n", "=\n\n", "==", "\x1b[", *MOVES])
text_output = st.lists(fragments.map(str.encode) | st.binary(max_size=5)).map(b"".join)
values = st.recursive(
    st.sampled_from([None, True, msgpack.ExtType(1, b"\x1b"), msgpack.Timestamp(1), *MOVES])
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=8)
    | st.binary(max_size=8),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2) | st.integers(0, 9), inner),
    max_leaves=6,
)
replies = st.tuples(st.just(1), st.integers(1, 2) | values, st.none() | values, values)
packed_output = st.lists(
    (replies | values).map(msgpack.packb) | st.binary(max_size=5), max_size=3
).map(b"".join)


def decide(output, cuts, game, *, packed=False, hang_up=False):
    """The move that the output comes to, or the forfeit."""
    game, transcript = new_game(game), Transcript()

    async def speak(stdout):
        for start, end in pairwise([0, *sorted(cuts), len(output)]):
            stdout.write(output[start:end])
            await wait_all_tasks_blocked()
        if hang_up:
            stdout.close()

    async def referee():
        (source, sink), (stdin, requests) = os.pipe(), os.pipe()
        link = Link("ann", PipeChannel(source, requests), msgpack=packed)
        link.conversation.transcript = transcript
        ann = PlayerParticipant("ann", Clock(TimeControl(move=0.05)), Terms(game.description), 0)
        ann.player = Player(Entrant("ann"), link)
        with os.fdopen(sink, "wb", buffering=0) as stdout, os.fdopen(stdin, "rb"):
            async with background() as nursery:
                nursery.start_soon(speak, stdout)
                try:
                    await ann.decide(game)
                except BotFault as fault:
                    return fault
                finally:
                    link.close()
        return None

    fault = trio.run(referee, clock=MockClock(autojump_threshold=0.0001))
    assert transcript.exchange.text().replace("\n", "").isprintable()
    assert len(game.history) == (0 if fault else 1)
    if not fault:
        return game.history[0]
    assert fault.reason in ("crash" if hang_up else "time", "protocol", "illegal")
    assert str(fault).isprintable()
    assert len(str(fault)) < 5000
    return fault.reason


@given(text_output, cuts, games, st.booleans())
def test_any_text_is_judged_alike_however_it_is_cut(output, cuts, game, hang_up):
    assert decide(output, cuts, game, hang_up=hang_up) == decide(output, [], game, hang_up=hang_up)


@given(packed_output, cuts, games, st.booleans())
@example(msgpack.packb([1, 1, None, "c3"]) + b"\xc1", [7], "edaraz size=3", False)
def test_any_msgpack_is_judged_alike_however_it_is_cut(output, cuts, game, hang_up):
    how = {"packed": True, "hang_up": hang_up}
    assert decide(output, cuts, game, **how) == decide(output, [], game, **how)


def test_a_msgpack_bot_may_answer_out_of_order():
    talk = Conversation("ann", msgpack=True)
    talk.ask([("play", "black", "c3"), ("genmove", "white")])
    talk.receive(msgpack.packb([1, 2, None, "b2"]))
    talk.receive(msgpack.packb([1, 1, None, None]))
    assert [reply.value for reply in talk.take()] == [None, "b2"]


@given(st.lists(st.from_regex(rb"\A([^=?\s][^\n]{0,9}|=====|)\r?\n\Z")), cuts)
def test_no_stray_line_hides_a_reply(noise, cuts):
    assert decide(b"".join(noise) + b"=C3\r\n\r\n", cuts, "edaraz size=3") == "black c3"


@given(st.lists(st.binary(max_size=60)))
def test_any_stderr_is_kept_short_and_printable(chunks):
    excerpt = Excerpt(40)
    for chunk in chunks:
        excerpt.add(chunk)
    assert all(line.isprintable() for line in excerpt.last_lines(3, 20))
    assert excerpt.text().replace("\n", "").isprintable()
    assert len(excerpt.text()) <= 8 * 40 + len("\n[99999 bytes left out]\n")

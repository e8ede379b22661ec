"""Whatever the bytes, and however they are cut, a codec reads the same and never crashes."""

from itertools import pairwise

import msgpack
from hypothesis import given
from hypothesis import strategies as st

from touchline_protocol.framing import Framer
from touchline_protocol.messages import ProtocolError
from touchline_protocol.packed import PackedAnswerer, PackedAsker
from touchline_protocol.text import TextAnswerer, TextAsker

PIECES = b'\n|\n\n|\r| |\t|#|=|?|7|play|{|"|\xef\xbb\xbf|\xc2\x85|\xe2\x80\xa8|\xff'.split(b"|")
texts = st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=30).map(b"".join)
TURN = b"=\n\n|= \n\n|= e5\n\n|= =\n\n|= a b\n\n|? no\n\n|= e5\n|noise\n".split(b"|")
TURN += [b'= {"win": 1}\n\n', b"={}\n\n"]
turns = st.lists(st.sampled_from(TURN), max_size=4).map(b"".join)
scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=40)
    | st.binary(max_size=20)
    | st.builds(msgpack.ExtType, st.integers(0, 127), st.binary(max_size=17))
    | st.builds(msgpack.Timestamp, st.integers(-(2**40), 2**40))
)
keys = st.text(max_size=3) | st.just(1)
shallow = scalars | st.lists(scalars, max_size=17) | st.dictionaries(keys, scalars, max_size=2)
values = shallow | st.dictionaries(keys, shallow, max_size=2)
messages = st.one_of(
    st.tuples(st.just(0), st.integers(0, 9), st.text(max_size=5), st.lists(values, max_size=3)),
    st.tuples(st.just(1), st.integers(1, 2), values, values),
    st.tuples(st.just(2), values, values),
).map(msgpack.packb)
packs = st.lists(messages | st.binary(max_size=8), max_size=4).map(b"".join)
cuts = st.lists(st.integers(0, 100), max_size=8)


def cut(data, places):
    return [part for a, b in pairwise([0, *sorted(places), None]) if (part := data[a:b])]


def echo(answerer, chunks):
    replies = []
    for chunk in (*chunks, b""):
        for request in () if answerer.broken else answerer.read(chunk):
            if request.failure:
                replies.append(answerer.fail(request, request.failure))
            else:
                replies.append(answerer.succeed(request, [request.command, *request.args]))
    return replies


def listen(asker, chunks):
    try:
        return repr([reply for chunk in chunks for reply in asker.read(chunk)])
    except ProtocolError as error:
        return str(error)


@given(texts, cuts)
def test_text_requests(data, places):
    replies = echo(TextAnswerer(), cut(data, places))
    assert replies == echo(TextAnswerer(), cut(data, []))
    for reply in replies:
        assert reply.decode()[0] in "=?"
        assert reply.index(b"\n\n") == len(reply) - 2


@given(packs, cuts)
def test_msgpack_requests(data, places):
    replies = echo(PackedAnswerer(), cut(data, places))
    assert replies == echo(PackedAnswerer(), cut(data, []))
    for kind, _, error, result in map(msgpack.unpackb, filter(None, replies)):
        assert kind == 1
        assert (error is None) != (result is None)


@given(st.lists(values.map(msgpack.packb), max_size=4), cuts)
def test_the_framer_cuts_where_the_library_does(packed, places):
    framer = Framer(1 << 20)
    chunks = cut(b"".join(packed), places)
    assert [message for chunk in chunks for message in framer.feed(chunk)] == packed


@given(texts | turns, cuts)
def test_text_replies(data, places):
    noise, whole_noise = [], []
    heard = listen(TextAsker(noise.append), cut(data, places))
    assert (heard, noise) == (listen(TextAsker(whole_noise.append), [data]), whole_noise)


@given(packs, cuts)
def test_msgpack_replies(data, places):
    assert listen(PackedAsker(1 << 16), cut(data, places)) == listen(PackedAsker(1 << 16), [data])

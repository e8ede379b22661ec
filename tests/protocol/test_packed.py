import json

import pytest
from msgpack import ExtType, packb, unpackb

from touchline_protocol import codec
from touchline_protocol.limits import REQUEST_BYTES, REQUEST_ITEMS, REQUEST_NESTING
from touchline_protocol.messages import Failure, ProtocolError, Request
from touchline_protocol.packed import PackedAnswerer, PackedAsker
from touchline_protocol.text import TextAnswerer


def read(data):
    answerer = PackedAnswerer()
    return list(answerer.read(data)), answerer.broken


def nested(levels):
    value = 1
    for _ in range(levels - 2):
        value = {"a": value}
    return packb([0, 1, "load", [value]])


def of_items(count):
    return packb([0, 1, "game", [0] * (count - 4)])


def of_bytes(count):
    return packb([0, 1, "x", ["a" * (count - 11)]])


def test_only_two_first_bytes_mean_msgpack():
    packed = [n for n in range(256) if type(codec.answerer(bytes([n]))) is PackedAnswerer]
    assert packed == [0x93, 0x94]
    assert type(codec.answerer(b"")) is TextAnswerer


def test_arguments_become_text():
    (request,), _ = read(packb([0, 9, b"x", ["a b", b"c", 5, 5.0, 2.5, {"k": [None]}]]))
    assert request == Request(9, "x", ["a b", "c", "5", "5", "2.5", '{"k":[null]}'])


@pytest.mark.parametrize("argument", [None, True, [1], ExtType(1, b""), {"a": b"raw"}])
def test_a_bad_argument_fails_that_request_alone(argument):
    (request,), broken = read(packb([0, 9, "x", [argument]]))
    assert (request.id, request.failure.phrase, broken) == (9, "syntax error", False)


@pytest.mark.parametrize("message", [packb([2, "x", []]), codec.comment("hello", msgpack=True)])
def test_a_notification_is_never_answered(message):
    (request,), _ = read(message)
    assert PackedAnswerer().succeed(request, "result") == b""
    assert PackedAnswerer().fail(request, Failure("not found", "")) == b""


@pytest.mark.parametrize(
    "data",
    [packb([1, 1, None, None]), packb([0, "1", "x", []]), packb([0, 1, "x", 5]), b"\x94\xc1"],
)
def test_an_unreadable_request_is_answered_with_nil_and_ends_the_stream(data):
    (request,), broken = read(data + packb([0, 2, "name", []]))
    _, id, error, _ = unpackb(PackedAnswerer().fail(request, request.failure))
    assert (id, error.partition(":")[0], broken) == (None, "syntax error", True)


@pytest.mark.parametrize(
    ("make", "limit", "named"),
    [
        (nested, REQUEST_NESTING, "8 levels"),
        (of_items, REQUEST_ITEMS, "65,536 items"),
        (of_bytes, REQUEST_BYTES, "1 MiB"),
    ],
)
def test_a_request_may_fill_each_limit_and_no_more(make, limit, named):
    (within, past), broken = read(make(limit) + make(limit + 1))
    assert (within.failure, past.failure.phrase, broken) == (None, "too large", True)
    assert named in past.failure.cause


@pytest.mark.parametrize("header", [0xC6, 0xDB, 0xDD, 0xDF])
def test_a_giant_header_is_refused_before_its_body(header):
    (request,), _ = read(bytes([0x94, header]) + b"\xff" * 4)
    assert request.failure.phrase == "too large"


@pytest.mark.parametrize("wrap", [lambda record: record, json.dumps], ids=["map", "JSON"])
@pytest.mark.parametrize("command", [["load"], ["at", "t" * 64, "LOAD"]])
def test_only_a_record_may_be_larger(command, wrap):
    record = {"moves": ["black off>off"] * 100_000}
    load = packb([0, 1, command[0], [*command[1:], wrap(record)]])
    (loading, other), _ = read(load + of_bytes(REQUEST_BYTES + 1))
    assert json.loads(loading.args[-1]) == record
    assert "1 MiB" in other.failure.cause


@pytest.mark.parametrize(
    ("header", "named"),
    [(b"\xdb\x02\x00\x00\x01{", "32 MiB"), (b"\xdf\x00\x08\x00\x00", "1,048,576 items")],
)
def test_a_record_has_limits_too(header, named):
    (request,), _ = read(b"\x94\x00\x01\xa4load\x91" + header)
    assert named in request.failure.cause


def replies(*ids):
    return b"".join(packb([1, id, None, id]) for id in ids)


def test_replies_are_matched_by_id():
    asker = PackedAsker(1000)
    asker.ask([("name",)] * 4)
    assert asker.read(replies(3, 2)) == []
    assert asker.read(replies(1)) == [(True, 1), (True, 2), (True, 3)]
    assert asker.read(replies(4)) == [(True, 4)]


@pytest.mark.parametrize("ids", [(1, 1), (2, 2), (4,), (0,), (-1,), (2**32 + 1,), ("1",)])
def test_a_reply_to_no_open_request_breaks_the_protocol(ids):
    asker = PackedAsker(1000)
    asker.ask([("name",)] * 3)
    with pytest.raises(ProtocolError, match="expected"):
        asker.read(replies(*ids))


def test_only_a_client_takes_events():
    events, event = [], PackedAnswerer().notify({"event": "reset"})
    assert unpackb(event) == [2, "event", [{"event": "reset"}]]
    assert PackedAsker(1000, events.append).read(event) == []
    assert events == [{"event": "reset"}]
    with pytest.raises(ProtocolError):
        PackedAsker(1000).read(event)


@pytest.mark.parametrize("chunk", [7, 1 << 20])
@pytest.mark.parametrize(
    "info",
    [packb("x" * 3000), packb([0] * 3000), b"\x91" * 3000 + b"\x00", packb({1: 2})],
    ids=["long", "wide", "deep", "unreadable"],
)
def test_only_a_bad_reply_to_move_info_is_dropped(info, chunk):
    def hear(command):
        asker = PackedAsker(1000)
        asker.ask([("genmove",), (command,)])
        asker.ask([("name",)])
        data = replies(1) + b"\x94\x01\x02\xc0" + info + replies(3)
        return [ok for at in range(0, len(data), chunk) for ok, _ in asker.read(data[at:][:chunk])]

    assert hear("move_info") == [True, False, True]
    with pytest.raises(ProtocolError):
        hear("version")

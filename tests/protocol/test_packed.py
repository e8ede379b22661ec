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


def test_the_asker_wants_replies_in_order():
    asker = PackedAsker(1000)
    asker.ask([("name",), ("version",)])
    assert asker.read(packb([1, 1, None, "a"])) == [(True, "a")]
    with pytest.raises(ProtocolError, match=r"expected \[1, 2,"):
        asker.read(packb([1, 1, None, "b"]))

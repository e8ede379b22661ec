import json

import pytest

from touchline_protocol.limits import BOT_REPLY_BYTES, REQUEST_BYTES
from touchline_protocol.messages import Failure, Lines, ProtocolError, Request
from touchline_protocol.text import TextAnswerer, TextAsker, render


def read(*chunks):
    answerer = TextAnswerer()
    return [request for chunk in (*chunks, b"") for request in answerer.read(chunk)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b"play b e5\n", (None, "play", ["b", "e5"])),
        (b"12 name\r\n", ("12", "name", [])),
        (b" \tplay\tb  e5 # the centre\n", (None, "play", ["b", "e5"])),
        (b"na\x00\x1b\x7f\xc2\x85me\n", (None, "name", [])),
        (b"\xef\xbb\xbf1 name\n", ("1", "name", [])),
        (b"\n \n# nothing\nname", (None, "name", [])),
        (b"play b \xff\n", (None, "play", ["b", "\ufffd"])),
        ("\u0663 name\n".encode(), (None, "\u0663", ["name"])),
        (b'at t load {"a": "b  c"}\n', (None, "at", ["t", "load", '{"a": "b  c"}'])),
    ],
)
def test_reading_a_request(line, expected):
    assert read(line) == [Request(*expected)]


@pytest.mark.parametrize(("line", "id"), [(b"7\n", "7"), (b"9" * 9000 + b" name\n", None)])
def test_a_bad_id_is_a_syntax_error(line, id):
    (request,) = read(line)
    assert (request.id, request.failure.phrase) == (id, "syntax error")


@pytest.mark.parametrize("chunk", [1 << 16, 1 << 22])
def test_a_request_may_fill_its_limit_and_no_more(chunk):
    stream = b"".join(b"5 name".ljust(REQUEST_BYTES + extra) + b"\n" for extra in (0, 1, 99_999))
    stream += b"quit\n"
    requests = read(*(stream[at : at + chunk] for at in range(0, len(stream), chunk)))
    assert [(r.id, r.failure.phrase if r.failure else r.command) for r in requests] == [
        ("5", "name"),
        ("5", "too large"),
        ("5", "too large"),
        (None, "quit"),
    ]


@pytest.mark.parametrize(
    ("id", "result", "reply"),
    [
        (None, None, b"=\n\n"),
        ("0", None, b"=0\n\n"),
        (None, [], b"=\n\n"),
        ("3", True, b"=3 true\n\n"),
        (None, (12.5, 7.0), b"= 12.5 7\n\n"),
        (None, 0.00001, b"= 0.00001\n\n"),
        (None, Lines(["a b", "c"]), b"= a b\nc\n\n"),
        (None, "a\n\n \nb\n", b"= a\nb\n\n"),
    ],
)
def test_writing_a_reply(id, result, reply):
    assert TextAnswerer().succeed(Request(id, "", ()), result) == reply


def test_a_failure_is_one_harmless_line():
    reply = TextAnswerer().fail(Request("1", "", ()), Failure("not found", "a\n\n\x1b[2J"))
    assert reply == b"?1 not found: a\\n\\n\\x1b[2J\n\n"


def test_json_survives_being_sent_back():
    value = {"detail": "game #1\n\t\x85"}
    (request,) = read(f"load {render(value)}\n".encode())
    assert json.loads(request.args[0]) == value


def test_the_asker_puts_up_with_real_engines():
    noise = []
    replies = TextAsker(noise.append).read(b"Banner\r\n=====\n=e5\r\n\r\n\n\n? no\n\n= a\nb\n\n")
    assert replies == [(True, "e5"), (False, "no"), (True, "a\nb")]
    assert noise == ["Banner", "====="]


@pytest.mark.parametrize("unit", [b"x", b"x\n", b"\n"])
def test_the_asker_refuses_a_flood(unit):
    asker = TextAsker(lambda line: None)
    assert asker.read(unit * (BOT_REPLY_BYTES // len(unit))) == []
    with pytest.raises(ProtocolError, match="64 KiB"):
        asker.read(unit)


@pytest.mark.parametrize("chunk", [1000, 1 << 16, 1 << 20])
@pytest.mark.parametrize("info", [b"x" * 200_000, b"x\r\n" * 100_000 + b"x"], ids=["line", "lines"])
def test_only_an_endless_reply_to_move_info_is_dropped(info, chunk):
    def hear(command):
        asker, data = TextAsker(pytest.fail), b"= e5\n\n= " + info + b"\n\n= next\n\n"
        asker.ask([("genmove", "black"), (command,)])
        return [each for at in range(0, len(data), chunk) for each in asker.read(data[at:][:chunk])]

    assert hear("move_info") == [(True, "e5"), (False, "too large"), (True, "next")]
    with pytest.raises(ProtocolError, match="64 KiB"):
        hear("version")


def test_a_list_of_maps_is_json():
    assert render([{"name": "a b"}, {}]) == '[{"name":"a b"},{}]'

"""A real daemon under a memory cap takes the worst of clients, while another carries on."""

import os
import resource
import socket
from contextlib import ExitStack, suppress

import pytest
from msgpack import unpackb

from tests.support import PATIENCE, running, wait_for
from touchline.processes.usage import measure, reserve_descriptors
from touchline_protocol import Client

CAP_MB = 256


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MB << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


@pytest.fixture(scope="module")
def capped():
    with running("serve", "--listen", 0, preexec_fn=cap) as daemon:
        yield daemon


@pytest.fixture
def bystander(capped):
    with Client.connect("127.0.0.1", capped.port(), timeout=PATIENCE) as client:
        client.play("black", "e5")
        yield client
        assert client.call("history") == ["black e5"]
    assert "Traceback" not in capped.stderr
    assert measure(capped.process.pid).peak_mb < CAP_MB


@pytest.fixture
def rude(capped, bystander):
    with connect(capped) as link:
        yield link


def connect(daemon):
    return socket.create_connection(("127.0.0.1", daemon.port()), PATIENCE)


def hear_out(link):
    link.shutdown(socket.SHUT_WR)
    with link.makefile("rb") as replies:
        return replies.read()


def test_a_line_of_200_mb(rude):
    for _ in range(200):
        rude.sendall(b"x" * 1_000_000)
    rude.sendall(b"\nname\n")
    assert hear_out(rude) == b"? too large: a request is limited to 1 MiB\n\n= Touchline\n\n"


@pytest.mark.parametrize(
    "data",
    [
        b"\x94" * 100_000,
        b"\x94" + b"\xdc\x3f\xff" * 2000,
        b"\x94\x00\x01\xa4name\xdd\xff\xff\xff\xff",
        b"\x94\x00\x01\xdb\xff\xff\xff\xff",
    ],
    ids=["nested", "nested and wide", "a giant array", "a giant string"],
)
def test_msgpack_headers(rude, data):
    rude.sendall(data)
    with rude.makefile("rb") as replies:
        _, id, error, _ = unpackb(replies.read())
    assert (id, error.partition(":")[0]) == (None, "too large")


def test_numbers_of_9000_digits_deep_json_and_invalid_utf8(rude):
    lines = [
        b"N name",
        b"boardsize N",
        b"komi N",
        b"game belt size=N",
        b"play b aN",
        b"play b komi:N",
        b"adjudicate B+N limit",
        b"match_status N",
        b"match_wait 1 N",
        b'load {"game":"belt","id":N}',
        b'load {"game":"belt","moves":["black N,1"]}',
        b'load {"game":"belt","x":' + b"[" * 500_000,
        b"\xff\xfe\xc0",
        b"play b \xed\xa0\x80",
        b'load {"game":"\\ud800"}',
    ]
    rude.sendall(b"\n".join(lines).replace(b"N", b"9" * 9000))
    replies = hear_out(rude).decode().split("\n\n")[:-1]
    assert len(replies) == len(lines)
    assert all(reply.startswith("? ") and len(reply) < 300 for reply in replies), replies


def test_a_megabyte_of_state_that_is_never_read(rude, bystander):
    rude.settimeout(0.2)
    with suppress(TimeoutError):
        rude.sendall(b"state\n" * ((1 << 20) // 6))
    for _ in range(200):
        assert bystander.call("name") == "Touchline"
    assert rude.recv(3) == b"= {"


def test_a_thousand_idle_connections(capped, bystander):
    def descriptors():
        return len(os.listdir(f"/proc/{capped.process.pid}/fd"))  # noqa: PTH208

    reserve_descriptors(1200, "this test")
    before = descriptors()
    with ExitStack() as links:
        for _ in range(1000):
            last = links.enter_context(connect(capped))
        last.sendall(b"name\n")
        assert hear_out(last) == b"= Touchline\n\n"
        assert bystander.call("name") == "Touchline"
    wait_for(lambda: descriptors() <= before)


@pytest.mark.parametrize("half", [b"play b", b"\x94\x00\x01\xa4pl"])
def test_a_reset_in_mid_request(rude, half):
    rude.sendall(half)
    rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, b"\1\0\0\0\0\0\0\0")
    rude.close()


def test_every_table_fits_in_memory(rude):
    with rude.makefile("rb") as replies:
        for first in range(0, 50_000, 1000):
            rude.sendall(b"".join(b"table_open t%d\n" % n for n in range(first, first + 1000)))
            last = [replies.readline() for _ in range(2000)][-2]
        assert last == b"? too large: the daemon is limited to 50,000 tables\n"
        rude.sendall(b"quit\n")
        assert replies.read() == b"=\n\n"

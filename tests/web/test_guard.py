import socket

import pytest

from tests.web.hosting import PATIENCE, Host, eventually, record
from touchline.web import Site, serving
from touchline.web.guard import Guard


@pytest.fixture
def host(store):
    store.add(record(1, "a", "b"))
    with Host(Site(store), hosts=["Ladder.example"]) as host:
        yield host


def test_only_loopback_and_allowed_names_are_served(host):
    for name in ("localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8080", "ladder.example"):
        assert host.get("/", Host=name).status == 200, name
    for name in ("other.example", "localhost.other.example", "192.0.2.1", "a@localhost", "[", ""):
        answer = host.get("/", Host=name)
        assert (answer.status, "--web-host" in answer.text) == (403, True), name


def test_beyond_loopback_addresses_are_served_but_not_names():
    guard = Guard(None, "0.0.0.0", [])
    names = ("192.0.2.1:8080", "[2001:db8::1]", "other.example")
    assert [guard._allows(name) for name in names] == [True, True, False]


def test_other_origins_are_refused(host):
    assert host.get("/events", Origin="http://other.example").status == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert host.request("POST", "/", Origin=origin).status == 403
    assert host.request("POST", "/").status == 403
    assert host.get("/", Origin=host.url).status == 200


def test_a_league_takes_nothing_but_reading(host):
    for path in ("/", "/games", "/games/1", "/games/1/record", "/bot?name=a", "/play"):
        for method in ("POST", "PUT", "DELETE"):
            assert host.request(method, path, Origin=host.url).status in (404, 405)


def test_every_answer_has_the_policy(host):
    for path in ("/", "/games/1/board", "/static/page.css", "/nowhere"):
        headers = host.get(path).headers
        assert headers["content-security-policy"].startswith(
            "default-src 'none'; script-src 'self';"
        )
        assert headers["x-content-type-options"] == "nosniff"


def test_a_request_that_is_not_http_ends_only_its_connection(host):
    for request in (b"genmove black\n\n", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 64):
        with socket.create_connection(("127.0.0.1", host.port), PATIENCE) as client:
            client.sendall(request)
            client.shutdown(socket.SHUT_WR)
            while client.recv(4096):
                pass
        assert host.get("/").status == 200


def test_a_request_that_never_ends_is_cut_off(host, monkeypatch):
    monkeypatch.setattr(serving, "STALL_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", host.port), PATIENCE) as client:
        assert client.recv(1) == b""


def test_connections_are_capped(host, monkeypatch):
    monkeypatch.setattr(serving, "MOST_CONNECTIONS", 1)

    def answered():
        try:
            return host.get("/").status == 200
        except ConnectionError:
            return False

    with host.feed("/events"):
        assert not answered()
    eventually(answered)

import re
import socket
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest
import trio

from tests.web.hosting import Broadcast, Host, eventually, record, text_of
from touchline.games import Edaraz
from touchline.web import Site, feeds, serving
from touchline.web.throttle import Lane, Shared

LARGEST = "edaraz size=13 pie=on"


@pytest.fixture
def host(store):
    with Host(Site(store)) as host:
        yield host


@pytest.fixture
def live(host):
    return Broadcast(host, 1, LARGEST)


def until(events, text):
    return next(event["html"] for event in events if text in text_of(event["html"]))


def viewers_are_admitted(host):
    return host.request("HEAD", "/events").status == 200


@contextmanager
def stalled_viewer(host):
    """A viewer who stops reading. A few frames of the largest board fill its socket."""
    with socket.socket() as viewer:
        viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        viewer.connect(("127.0.0.1", host.port))
        viewer.sendall(b"GET /games/1/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        viewer.recv(1)
        yield


def test_a_viewer_follows_a_game_through_the_pie_to_its_end(host, live):
    with host.feed("/games/1/events") as events:
        until(events, "alpha first, to move")
        for move in ("komi:3", "side:black"):
            live.play(move)
        html = until(events, "beta black, to move")
        running, resting = re.findall(r'data-left="([\d.]+)"( data-running)?', html)
        assert float(running[0]) <= 500 and running[1]
        assert resting == ("600.0", "")
        live.end("W+T", "time")
        assert "data-running" not in until(events, "alpha won: beta ran out of time W+T Replay")


def test_the_front_page_follows_games_and_standings(host, live, store):
    with host.feed("/events") as events:
        until(events, "In progress 1 game #1 turn 0 alpha beta")
        store.add(record(1, "alpha", "beta"))
        live.end("W+R", "resign")
        until(events, "Standings 1 game")
    assert "Download record" in host.get("/games/1").text


def test_a_position_is_drawn_once_for_all_viewers_and_never_for_none(host, live, monkeypatch):
    drawn, svg = [], Edaraz.svg
    monkeypatch.setattr(Edaraz, "svg", lambda game: drawn.append(len(game.history)) or svg(game))
    live.play("komi:3")
    live.play("side:black")
    with ExitStack() as stack:
        for events in [stack.enter_context(host.feed("/games/1/events")) for _ in range(20)]:
            until(events, "black, to move")
    assert drawn == [2]


def test_viewers_are_capped_and_one_who_leaves_makes_room(host, monkeypatch):
    monkeypatch.setattr(feeds, "MOST_VIEWERS", 1)
    with host.feed("/events"):
        assert host.get("/events")[:2] == (503, "There are 1 viewers already.\n")
        assert host.get("/").status == 200
    eventually(lambda: viewers_are_admitted(host))


def test_a_viewer_who_stops_reading_is_dropped(host, live, monkeypatch):
    monkeypatch.setattr(feeds, "MOST_VIEWERS", 1)
    monkeypatch.setattr(serving, "STALL_SECONDS", 0.5)

    def dropped():
        if not live.game.outcome:
            live.play(live.game.legal_moves()[0])
        with suppress(ConnectionError):  # on a busy machine, this request can stall too
            return viewers_are_admitted(host)

    with stalled_viewer(host):
        eventually(dropped)


def test_a_stalled_viewer_holds_up_neither_others_nor_a_silent_stop(store, caplog, capfd):
    with ExitStack() as viewers, Host(Site(store)) as host:
        live = Broadcast(host, 1, LARGEST)
        viewers.enter_context(stalled_viewer(host))
        events = viewers.enter_context(host.feed("/games/1/events"))
        for move in ("komi:0", "side:white", "c3", "d4"):
            live.play(move)
            until(events, move)
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


async def test_a_shared_value_is_made_once_and_then_rests(autojump_clock):
    shared, made = Shared(rest=1), []

    async def make():
        await trio.sleep(0.1)
        made.append(len(made) + 1)
        return made[-1]

    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(shared.get, "old", make)
    assert await shared.get("new", make) == 1
    await trio.sleep(1.1)
    assert await shared.get("old", make) == 1
    assert await shared.get("new", make) == 2


async def test_a_lane_rests_once_it_has_used_its_share(monkeypatch):
    rests, cpu = [], iter([0, 10, 10, 10])
    monkeypatch.setattr(time, "thread_time", lambda: next(cpu))
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    lane = Lane(share=0.25)
    monkeypatch.setattr(lane._unpaced, "wait", rests.append)
    assert [await lane.run(str, 1), await lane.run(str, 2)] == ["1", "2"]
    assert rests == [0, 10 / 0.25 - 2]


async def test_nobody_waits_for_a_newer_value_while_its_lane_rests(monkeypatch):
    cpu = iter([0, 1000, 0, 0])
    monkeypatch.setattr(time, "thread_time", lambda: next(cpu))
    shared = Shared(rest=0, lane=(lane := Lane(share=0.1)))
    assert await shared.get("old", lambda: lane.run(str, 1)) == "1"
    assert await shared.get("new", lambda: lane.run(str, 2)) == "1"
    lane.stop_pacing()
    assert await shared.get("new", lambda: lane.run(str, 2)) == "2"

"""Clients that make heavy requests of a referee while its games go on."""

import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle

from tests.support import PATIENCE
from touchline_protocol import Client, ProtocolError

CLIENTS = 2
PAUSE = 0.25

_PAGES = (
    *("/", "/standings", "/cross-table", "/games", "/bot?name=text-0", "/games/1"),
    *("/api/standings", "/api/games", "/metrics"),
)
_POINTS = [(0.5 + x + y % 2 / 2, round(0.5 + y * 0.867, 3)) for y in range(27) for x in range(26)]
_FULL_BELT = {
    "game": "belt size=40 pieces=700",
    "moves": [f"{who} off>{x},{y}" for who, (x, y) in zip(cycle("bw"), _POINTS[:700])],
}


def viewer(port):
    """Yields the status of each request."""
    for page in cycle(_PAGES):
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        try:
            connection.request("GET", page)
            response = connection.getresponse()
            response.read()
        finally:
            connection.close()
        yield response.status


def belt_player(port):
    with Client.connect("127.0.0.1", port, timeout=PATIENCE) as client:
        client.call("load", json.dumps(_FULL_BELT))
        while True:
            client.call("state")
            yield 200


@contextmanager
def crowding(client, port, answers: Counter):
    """For the length of the block, or until the referee has gone."""

    def ask():
        with suppress(OSError, HTTPException, ProtocolError):
            for status in client(port):
                answers[status] += 1
                if done.wait(PAUSE):
                    return

    done = threading.Event()
    threads = [threading.Thread(target=ask) for _ in range(CLIENTS)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()

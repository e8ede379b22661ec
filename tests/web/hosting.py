"""Ways to get a page to test: a site in a thread, or the real command."""

import http.client
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import urlencode

import trio

from touchline.arbiter.events import Decision, Ended, Moved, Started, Status
from touchline.games import new_game
from touchline.players.clock import Reading
from touchline.store.description import Description, Member
from touchline.store.record import MoveInfo, Record
from touchline.web import serve_page

PATIENCE = 30
CLOCKS = (Reading(600.0), Reading(500.0))
BLACK_WINS = ("c3", "resign")
CRASH = {"moves": ["c3"], "result": "B+F", "reason": "crash"}
STARTED = "2027-01-05T10:00:00Z"


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage


class Visitor:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def connection(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))

    def request(self, method, path, body=None, **headers):
        with self.connection() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(), response.headers)

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, **form):
        return self.request("POST", path, urlencode(form), Origin=self.url)

    @contextmanager
    def feed(self, path):
        """The events of a feed, as an iterator that stops at the feed's end."""
        with self.connection() as connection:
            connection.request("GET", path)
            with connection.getresponse() as response:
                assert response.status == 200
                yield (json.loads(line[6:]) for line in response if line.startswith(b"data: "))


class Host(Visitor):
    """Serves a site on a loop of its own, as a context manager."""

    def __init__(self, site, hosts=(), port=0):
        self.site = site
        self._listener = socket.create_server(("127.0.0.1", port))
        super().__init__(self._listener.getsockname()[1])
        self._ready = Event()
        self._thread = Thread(target=trio.run, args=(self._serve, hosts), daemon=True)

    async def _serve(self, hosts):
        self._token = trio.lowlevel.current_trio_token()
        with trio.CancelScope() as self._scope:
            self._ready.set()
            await serve_page(self.site, self._listener, hosts)

    def __enter__(self):
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *error):
        trio.from_thread.run_sync(self._scope.cancel, trio_token=self._token)
        self._thread.join(PATIENCE / 2)
        self._listener.close()
        assert not self._thread.is_alive(), "the page did not stop"

    def emit(self, event):
        trio.from_thread.run_sync(self.site.emit, event, trio_token=self._token)

    def finish(self):
        trio.from_thread.run(self.site.finish, trio_token=self._token)


class Broadcast:
    """Plays a game by hand, and tells a host's site of it as the referee would."""

    def __init__(
        self, host, id, game, first="alpha", second="beta", clocks=CLOCKS, started=STARTED
    ):
        self.host, self.id, self.clocks = host, id, clocks
        self.game = new_game(game)
        description, status = self.game.description, Status.of(self.game, clocks)
        host.emit(Started(id, description, first, second, [], status=status, started=started))

    def play(self, move, **info):
        decision = Decision(self.game.to_move, move, 0.1, MoveInfo(**info) if info else None)
        self.game.play(move)
        self.host.emit(Moved(self.id, decision=decision, status=Status.of(self.game, self.clocks)))

    def end(self, result, reason):
        self.host.emit(Ended(self.id, result, reason, Status.of(self.game, self.clocks)))


def describe(store, *names, **terms):
    store.describe(Description(**{"title": "Spring", "game": "edaraz size=3"} | terms))
    store.put_members([Member(name=name) for name in names], whole=True)


@contextmanager
def touchline(folder, *words):
    """Run the command with a page, and check that it has no traceback to show when stopped."""
    log = folder / "stderr"
    command = [Path(sys.executable).with_name("touchline"), *words, "--web", "0"]
    with log.open("w") as stderr:
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=stderr
        )
    try:
        eventually(lambda: "web page at" in log.read_text() or process.poll() is not None)
        address = re.search(r"web page at http://127.0.0.1:(\d+)/", log.read_text())
        assert address, log.read_text()
        yield Visitor(int(address[1]))
    finally:
        process.terminate()
        process.wait(PATIENCE)
    assert "Traceback" not in log.read_text(), log.read_text()


def puppet(*script):
    return [sys.executable, str(Path(__file__).with_name("puppet.py")), *map(str, script)]


def serving(folder, *words, **scripts):
    """`touchline serve`, with a puppet on the roster for each script."""
    bots = (f"[bots.{name}]\ncommand = {json.dumps(puppet(*s))}\n" for name, s in scripts.items())
    (folder / "roster.toml").write_text("".join(bots))
    return touchline(folder, "serve", "--listen", "0", "--config", "roster.toml", *words)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def record(id, black, white, game="edaraz size=3", moves=("c3", "b2", "resign"), **fields):
    """A record of these moves, or of so many random ones. By default, Black resigns."""
    played = new_game(game)
    if isinstance(moves, int):
        chance = Random(id)
        while not played.outcome and played.turn < moves:
            played.play(chance.choice(played.legal_moves()))
    else:
        for move in moves:
            played.play(move)
    result, reason = played.outcome or (fields.pop("result"), fields.pop("reason"))
    return Record(
        id=id,
        round=(id + 1) // 2,
        started=STARTED,
        game=played.description,
        first=black,
        second=white,
        black=black,
        white=white,
        moves=played.history,
        times_ms=[12.5] * len(played.history),
        result=result,
        reason=reason,
        winner={"B": black, "W": white}.get(result[0]),
        **fields,
    )


def text_of(html):
    """What a reader sees, with single spaces."""
    return " ".join(re.sub("<[^>]*>", " ", html).split())

"""What bots are charged while clients and viewers keep the referee busy, beside their own timing.

Each bot sleeps 50 to 150 ms a move and logs how long that took. An argument sets the turns a game.
"""

import json
import shlex
import socket
import ssl
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from http.client import HTTPException
from pathlib import Path
from statistics import median, quantiles
from urllib.request import ProxyHandler, build_opener

import trustme

from tests.benchmarks.rig import own_timings, replayer
from tests.support import json_lines, running, touchline, wait_for

TURNS = int(sys.argv[1]) if sys.argv[1:] else 100
GAMES = 2
PAGES = "/", "/api/standings", "/metrics", "/rules/belt"
PLACES = [(0.5 + x + y % 2 / 2, round(0.5 + y * 0.867, 3)) for y in range(27) for x in range(26)]
FULL_BOARD = {
    "game": "belt size=40 pieces=700",
    "moves": [f"{'bw'[n % 2]} off>{x},{y}" for n, (x, y) in enumerate(PLACES[:700])],
}


class Site:
    """A folder with a league of two bots, of which the second may call in, and a certificate."""

    def __init__(self, folder, *, remote, tls):
        self.folder, self.remote, self.tls = folder, remote, tls
        self.bot = [*replayer(folder, "edaraz"), "sleep", str(folder / "timings")]
        local = f"command = {json.dumps(self.bot)}"
        self.league = folder / "league.toml"
        self.league.write_text(
            f"rules = {{ limit = {TURNS} }}\nmove_time = 10\nrounds = {GAMES // 2}\nlogs = 'logs'\n"
            f"[bots.one]\n{local}\n[bots.two]\n{'remote = true' if remote else local}\n"
        )
        if remote:
            token = touchline("token", "two", "--config", self.league).stdout
            (folder / "token").write_text(token)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "cert.pem")

    def listening(self):
        pem = self.folder / "cert.pem"
        return ["--listen", 0, *(["--tls-cert", pem, "--tls-key", pem] if self.tls else [])]

    @contextmanager
    def client(self, port):
        """A function that asks, and returns the reply."""
        link = socket.create_connection(("127.0.0.1", port))
        if self.tls:
            context = ssl.create_default_context(cafile=self.folder / "ca.pem")
            link = context.wrap_socket(link, server_hostname="127.0.0.1")

        def ask(request):
            link.sendall(f"{request}\n".encode())
            reply = b"".join(iter(lambda: replies.readline().strip(), b""))
            if not reply.startswith(b"="):
                raise ConnectionError(reply)
            return reply[2:].decode()

        with link, link.makefile("rb") as replies:
            yield ask

    def calling_in(self, port):
        """A block in which the remote bot, if there is one, is connected."""
        if not self.remote:
            return nullcontext()
        trust = ["--tls-ca", self.folder / "ca.pem"] if self.tls else []
        login = "--name", "two", "--token-file", self.folder / "token"
        return running("connect", port, *login, *trust, shlex.join(self.bot))


@contextmanager
def repeating(*jobs):
    """Do each job over and over, in a thread of its own."""
    done, finished = threading.Event(), []

    def repeat(job):
        with suppress(OSError, HTTPException):  # The league is over.
            while not done.is_set():
                finished.append(bool(job()))

    with ExitStack() as stack:
        for job in jobs:
            (thread := threading.Thread(target=repeat, args=[job])).start()
            stack.callback(thread.join)
        stack.callback(done.set)
        yield
    assert len(finished) > 20, "the load was not served"


def under_serve(site):
    """Two clients ask for the state and the picture of a full Belt board."""
    with ExitStack() as stack:
        server = stack.enter_context(running("serve", "--config", site.league, *site.listening()))
        ask, one, other = (stack.enter_context(site.client(server.port())) for _ in range(3))
        for client in (one, other):
            client(f"load {json.dumps(FULL_BOARD)}")
        with site.calling_in(server.port()), repeating(lambda: one("state"), lambda: other("svg")):
            wait_for(lambda: "logged in" in server.stderr)
            ask(f"game edaraz limit={TURNS}")
            ask(f"match one two games={GAMES} move-time=10")
            ask("match_wait 1")
        return [json.loads(ask(f"match_record 1 {n + 1}")) for n in range(GAMES)]


def under_league(site, jobs=1):
    """Viewers fetch pages without a pause, while games are stored and logged."""
    flags = *site.listening(), "--web", 0, "--jobs", jobs, "--json"
    with running("league", "run", site.league, *flags) as league:
        root, browser = (
            f"http://127.0.0.1:{league.port('web page at')}",
            build_opener(ProxyHandler({})),
        )
        views = [lambda path=path: browser.open(root + path).read() for path in PAGES]
        with site.calling_in(league.port()), repeating(*views):
            league.process.wait(300)
        return json_lines(league.stdout)


CASES = {
    "`serve`": (under_serve, {"remote": True, "tls": False}),
    "`serve`, TLS": (under_serve, {"remote": True, "tls": True}),
    "`league run`, TLS, viewers": (under_league, {"remote": True, "tls": True}),
    "`league run --jobs 2`, viewers": (
        partial(under_league, jobs=2),
        {"remote": False, "tls": False},
    ),
}


def errors(site, records):
    """For each kind of bot, each move's charge less its own timing, and the error allowed."""
    found = {}
    for bot, charged, own in own_timings(site.folder / "timings", records):
        kind = "remote" if site.remote and bot == "two" else "local"
        found.setdefault(kind, []).append((charged - own, max(5.0, 0.05 * own)))
    assert sum(map(len, found.values())) == GAMES * TURNS, "a game was cut short"
    return found


def main():
    print("| under | bot | moves | median error | p99 error | p99, of 5% or 5 ms | target |")
    print("|---|---|---|---|---|---|---|")
    missed = False
    for title, (run, how) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Path(folder), **how)
            for kind, moves in errors(site, run(site)).items():
                p99 = partial(quantiles, n=100, method="inclusive")
                worst = p99(abs(error) for error, _ in moves)[-1]
                share = p99(abs(error) / allowed for error, allowed in moves)[-1]
                figures = f"{median(error for error, _ in moves):+.2f} ms | {worst:.2f} ms"
                verdict = f"{share:.2f} | <= 1{' MISSED' * (share > 1)}"
                print(f"| {title} | {kind} | {len(moves)} | {figures} | {verdict} |", flush=True)
                missed |= share > 1
    sys.exit(missed)


if __name__ == "__main__":
    main()

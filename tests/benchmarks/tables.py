"""Hold 1,000 live tables, each with a move a second and a watcher: `make tables`.

The daemon is a real `touchline serve --listen` on loopback. Each table has two TCP connections from
this process: one owns it and makes the moves, and the other has joined it to watch. The delay is
from just before a move is written to just after its event is read. Every move is made well within
its limit, so any flag is false.
"""

import argparse
import json
import os
import selectors
import socket
import statistics
import sys
from contextlib import ExitStack
from random import Random
from time import perf_counter

from tests.support import PATIENCE, running
from touchline.games import new_game
from touchline.processes.usage import measure, reserve_descriptors

GAME, MOVE_TIME, TARGET_MS = "edaraz size=9", 1.5, 20


def script(length):
    """The requests for the start of a random game."""
    game, random = new_game(GAME), Random(1)
    for _ in range(length):
        game.play(random.choice(game.legal_moves()))
    return [f"play {move}\n".encode() for move in game.history]


def ask(link, request):
    link.sendall(f"{request}\n".encode())
    reply = b""
    while not reply.endswith(b"\n\n"):
        reply += link.recv(1 << 16) or sys.exit("the daemon hung up")
    assert reply.startswith(b"="), reply
    return reply[2:]


class Table:
    def __init__(self, port, links):
        self.player, self.watcher = (
            links.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE))
            for _ in range(2)
        )
        self.player.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        ask(self.player, f"game {GAME}")
        ask(self.watcher, f"table_join t {json.loads(ask(self.player, 'table_share'))['watch']}")
        ask(self.watcher, "at t watch")
        self.sent_at, self.delays, self.troubles = [], [], []
        self._unread = b""

    def send(self, request):
        self.sent_at.append(perf_counter())
        self.player.sendall(request)

    def hear_replies(self):
        if b"?" in (replies := self.player.recv(1 << 16)) or not replies:
            self.troubles.append(replies.decode() or sys.exit("the daemon dropped a player"))

    def hear_events(self):
        data, now = self.watcher.recv(1 << 16), perf_counter()
        *events, self._unread = (self._unread + data).split(b"\n\n")
        for event in (json.loads(text[2:]) for text in events):
            if event["event"] == "move":
                self.delays.append(1000 * (now - self.sent_at[event["turn"]]))
            elif event["event"] == "end":
                self.troubles.append(f"{event['result']} by {event['reason']}")
        if not data:
            sys.exit("the daemon dropped a watcher")


def hold(tables, seconds):
    """Start the games in the first second, and spread each later second's moves over it."""
    selector = selectors.DefaultSelector()
    for table in tables:
        selector.register(table.player, selectors.EVENT_READ, table.hear_replies)
        selector.register(table.watcher, selectors.EVENT_READ, table.hear_events)

    def listen_until(deadline):
        while True:
            for key, _ in selector.select(deadline - perf_counter()):
                key.data()
            if perf_counter() >= deadline:
                return

    began = perf_counter()
    for second, request in enumerate([f"start move-time={MOVE_TIME}\n".encode(), *script(seconds)]):
        for place, table in enumerate(tables):
            listen_until(began + second + place / len(tables))
            table.send(request)
    listen_until(perf_counter() + (MOVE_TIME - 1) / 2)  # Before the first table's flag is due.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=60)
    count, seconds = vars(parser.parse_args()).values()
    reserve_descriptors(2 * count + 50, "the tables")
    with running("serve", "--listen", 0, "--max-connections", 2 * count) as daemon:
        with ExitStack() as links:
            port = daemon.port()
            tables = [Table(port, links) for _ in range(count)]
            before = measure(daemon.process.pid)
            hold(tables, seconds)
            after = measure(daemon.process.pid)
        log = daemon.stderr

    delays = [delay for table in tables for delay in table.delays]
    troubles = [trouble for table in tables for trouble in table.troubles]
    missing = count * seconds - len(delays)
    centiles = statistics.quantiles(delays, n=100)
    cpu = (after.cpu_seconds - before.cpu_seconds) / (seconds + 1)
    print(f"{count:,} live tables for {seconds} s; load {os.getloadavg()[0]:.1f}")
    print(f"from a move to its event: median {centiles[49]:.2f} ms, ", end="")
    print(f"99% {centiles[98]:.2f} ms (target: under {TARGET_MS}), most {max(delays):.1f} ms")
    print(f"the daemon: {cpu:.0%} of a core, {after.peak_mb:.0f} MB at most")
    print(f"{len(delays):,} events, {missing} missing; {len(troubles)} flags or refusals")
    for trouble in sorted(set(troubles)):
        print(trouble.strip())
    if "Traceback" in log:
        sys.exit(log)
    sys.exit(bool(troubles or missing or centiles[98] >= TARGET_MS))


if __name__ == "__main__":
    main()

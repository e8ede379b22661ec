"""Hold a ladder with 100 remote bots and 200 viewers for a minute: `make crowd`.

The ladder is a real `touchline league run`. Every bot and viewer has its own TCP connection, from
this process. A bot answers well within its limit, so any loss on time is the referee's fault.
"""

import os
import statistics
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import trio

from tests.server.peers import LOOPBACK, Peer, Visitor, until
from tests.support import json_lines, running, touchline
from touchline.nurseries import background
from touchline.processes.usage import measure, reserve_descriptors
from touchline.server.tokens import Tokens
from touchline.store.database import FORFEITS

BOTS, VIEWERS, SECONDS = 100, 200, 60
THOUGHT, LIMIT = 0.1, 0.5
LADDER = f'format = "ladder"\nrules = {{ size = 5 }}\nmove_time = {LIMIT}\nseed = 1\n'


class Thinker(Visitor):
    async def think(self, game):
        await trio.sleep(THOUGHT)
        return await super().think(game)


async def view(port, frames, viewer):
    async with await Peer.connect(port) as peer:
        await peer.send(f"GET /events HTTP/1.1\r\nHost: {LOOPBACK}:{port}\r\n\r\n")
        while data := await peer.receive():
            frames[viewer] += data.count(b'data: {"slot"')


async def hold(file, bots, ladder):
    """Returns each viewer's frames, how many connections were lost, and what the ladder used."""
    port, web_port = ladder.port(), ladder.port("web page at")
    frames, lost = Counter(), []

    async def stay(connection):
        await connection()
        lost.append(connection)

    async with background() as nursery:
        for bot in bots:
            nursery.start_soon(stay, partial(bot.visit, port))
        for viewer in range(VIEWERS):
            nursery.start_soon(stay, partial(view, web_port, frames, viewer))
        await until(lambda: all(bot.heard for bot in bots) and len(+frames) == VIEWERS)
        frames.clear()
        before = measure(ladder.process.pid)
        await trio.sleep(SECONDS)
        after = measure(ladder.process.pid)
        cpu = after.cpu_seconds - before.cpu_seconds
        figures = [frames[viewer] for viewer in range(VIEWERS)], len(lost), cpu, after.peak_mb
        await trio.to_thread.run_sync(touchline, "league", "stop", file)
        await until(lambda: ladder.process.poll() is not None)
    return figures


def main():
    reserve_descriptors(2 * (BOTS + VIEWERS), "the crowd")
    with tempfile.TemporaryDirectory() as folder:
        file, names = Path(folder, "crowd.toml"), [f"bot{number}" for number in range(BOTS)]
        file.write_text(LADDER + "".join(f"[bots.{name}]\nremote = true\n" for name in names))
        bots = [Thinker(name, Tokens(file).issue(name)) for name in names]
        with running("league", "run", file, "--listen", 0, "--web", 0, "--json") as ladder:
            frames, lost, cpu, peak_mb = trio.run(hold, file, bots, ladder)
            status, records, log = ladder.wait(), json_lines(ladder.stdout), ladder.stderr

    forfeits = [record for record in records if record["reason"] in FORFEITS]
    games = Counter(record[side] for record in records for side in ("black", "white"))
    fewest = min(games[name] for name in names)
    charged = [ms for record in records for ms in record["times_ms"]]
    centiles = statistics.quantiles(charged, n=100)
    print(f"{BOTS} bots and {VIEWERS} viewers for {SECONDS} s; load {os.getloadavg()[0]:.1f}")
    print(f"{len(records):,} games, {len(charged):,} moves; each bot played at least {fewest}")
    print(f"charged for {THOUGHT} s of thought, of {LIMIT} s allowed: ", end="")
    print(f"median {centiles[49]:.0f} ms, 99% {centiles[98]:.0f} ms, most {max(charged):.0f} ms")
    print(f"frames a viewer: median {statistics.median(frames):.0f}, fewest {min(frames)}")
    print(f"the ladder's processes: {cpu / SECONDS:.0%} of a core, {peak_mb:.0f} MB at most")
    print(f"{len(forfeits)} forfeits, {lost} connections lost, exit status {status}")
    for record in forfeits:
        print(f"game {record['id']}: {record['reason']}: {record['detail']}")
    if status or "Traceback" in log:
        sys.exit(log)
    sys.exit(bool(forfeits or lost or not fewest or not min(frames)))


if __name__ == "__main__":
    main()

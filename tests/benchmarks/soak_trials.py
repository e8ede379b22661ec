"""The soak's referees: each is driven to its last game, and then says what went wrong."""

import time
from collections import Counter
from contextlib import suppress
from itertools import combinations
from random import Random
from statistics import median

import psutil

from tests.benchmarks import soak_bots
from tests.benchmarks.soak_blows import MOVE_TIME, Blows, helpers
from tests.benchmarks.soak_clients import belt_player, crowding, viewer
from tests.support import running
from touchline.store.record import Record
from touchline_protocol import Client

JOBS = 8
GAMES_BETWEEN_BLOWS = 10, 150
STALLED_SECONDS = 300
LEAVING_SECONDS = 20
# How far the last quarter of a calm run may stand above the second, by their medians.
GROWTH = {"descriptors": 1.15, "MB": 1.10}

_LOOK_EVERY = 0.25


class Trial:
    """A league of about so many games, resumed whenever a blow has ended its referee."""

    def __init__(self, folder, settings, bots, games_a_round, games, seed):
        self.folder = folder
        self.records = []
        self.problems = []
        self.left = []
        self.answers = Counter()
        self.random = Random(f"{seed} {folder.name}")
        self.blows = Blows(self.random)
        self.bots = soak_bots.names(bots)
        self.rounds = -(-games // games_a_round)
        self.games = self.rounds * games_a_round
        self._announced = []
        self._is_knockout = "knockout" in settings
        folder.mkdir()
        lines = [settings, "rules = { size = 3, limit = 20 }", f"move_time = {MOVE_TIME}"]
        lines += [f"rounds = {self.rounds}", f"jobs = {JOBS}", f"seed = {seed}"]
        lines += [soak_bots.table(name, folder) for name in self.bots]
        (folder / "soak.toml").write_text("\n".join(lines))

    def run(self):
        while not (self._live_once() or self.problems):
            pass
        with running("league", "export", "soak.toml", cwd=self.folder) as export:
            self._hear_the_end(export, export.wait() == 0)
            self.records = list(map(Record.from_json, export.stdout.splitlines()))

    def lost(self):
        """Games that were announced and are not stored, and those that were never played."""
        stored = {record.id: record for record in self.records}
        missing = sum(stored.get(record.id) != record for record in self._announced)
        halves = sum(count == 1 for count in Counter(r.pair for r in self.records).values())
        return missing + max(halves, self.games - len(self.records))

    def doubled(self):
        seats = Counter((record.pair, record.first) for record in self.records)
        announcements = Counter(record.id for record in self._announced)
        tiebreaks = 6 * (len(self.bots) - 1) * self._is_knockout
        surplus = max(0, len(self.records) - self.games - tiebreaks)
        return surplus + sum(count - 1 for count in (*seats.values(), *announcements.values()))

    def _live_once(self):
        """Start a referee, and say whether it reached the league's end."""
        command = "league", "run", "soak.toml", "--json", "--web", "127.0.0.1:0"
        with running(*command, cwd=self.folder) as referee:
            with crowding(viewer, referee.port("web page at"), self.answers):
                was_ended = self._harass(
                    referee,
                    lambda: referee.stdout.count("\n") + bool(referee.stdout),
                    lambda: referee.process.poll() is not None,
                )
            status = referee.wait()
            self._announced += map(Record.from_json, referee.stdout.splitlines())
            self._hear_the_end(referee, status == 0 or was_ended)
        self._look_for_leftovers()
        return status == 0

    def _harass(self, referee, count_games, is_over):
        """Deal blows until the games are over, and say whether one of them ended the referee."""
        process, games, moved_at = psutil.Process(referee.process.pid), 0, time.monotonic()
        due = self.random.randint(*GAMES_BETWEEN_BLOWS)
        while not is_over():
            if (now := count_games()) > games:
                games, moved_at = now, time.monotonic()
            elif time.monotonic() > moved_at + STALLED_SECONDS:
                self.problems.append(f"no game for {STALLED_SECONDS} s:\n{referee.stderr[-2000:]}")
                process.kill()
                return True
            if games >= due:
                if self.blows.deal(process):
                    return True
                due = count_games() + self.random.randint(*GAMES_BETWEEN_BLOWS)
            time.sleep(_LOOK_EVERY)
        return False

    def _hear_the_end(self, referee, is_expected):
        if not is_expected or "Traceback" in referee.stderr:
            status = referee.process.returncode
            self.problems.append(f"the referee exited with {status}:\n{referee.stderr[-4000:]}")

    def _look_for_leftovers(self):
        deadline = time.monotonic() + LEAVING_SECONDS
        while (left := self._processes()) and time.monotonic() < deadline:
            time.sleep(_LOOK_EVERY)
        for process in left:
            self.left.append(" ".join(process.info["cmdline"])[:200])
            with suppress(psutil.Error):
                process.kill()

    def _processes(self):
        """Those of this trial, which work in its folder or name that in their command."""
        return [
            process
            for process in psutil.process_iter(["cwd", "cmdline"])
            if process.info["cwd"] == str(self.folder)
            or f"of={self.folder}" in (process.info["cmdline"] or ())
        ]


class Calm(Trial):
    """A league that is left alone, so that a leak has the time to show."""

    def run(self):
        self._samples = []
        with running("league", "run", "soak.toml", "--json", cwd=self.folder) as referee:
            process = psutil.Process(referee.process.pid)
            while referee.process.poll() is None:
                self._samples.append((referee.stdout.count("\n") / self.games, _held_by(process)))
                time.sleep(_LOOK_EVERY)
            self.records = list(map(Record.from_json, referee.stdout.splitlines()))
            self._hear_the_end(referee, referee.wait() == 0)
        self._look_for_leftovers()

    def growth(self, unit):
        early, late = (
            median(held[unit] for done, held in self._samples if start <= done < end)
            for start, end in ((0.25, 0.5), (0.75, 0.98))
        )
        return late / early


def _held_by(referee):
    held = Counter()
    for process in (referee, *helpers(referee, "worker")):
        with suppress(psutil.Error):  # It has just ended.
            held.update(MB=process.memory_info().rss / 2**20, descriptors=process.num_fds())
    return held


class Served(Trial):
    """Every two bots in a match under `serve`, whose games would not outlive the daemon."""

    def run(self):
        self.blows = Blows(self.random, may_end_it=False)
        command = "serve", "--listen", "127.0.0.1:0", "--config", "soak.toml"
        with running(*command, cwd=self.folder) as daemon:
            port = daemon.port()
            with (
                crowding(belt_player, port, self.answers),
                Client.connect("127.0.0.1", port, timeout=STALLED_SECONDS) as client,
            ):
                self._play_matches(daemon, client)
            self._hear_the_end(daemon, daemon.process.poll() is None)
        self._look_for_leftovers()

    def _play_matches(self, daemon, client):
        def tally(key):
            return sum(client.call("match_status", id)[key] for id in ids)

        client.call("game", "edaraz", "size=3", "limit=20")
        terms = f"games={2 * self.rounds}", f"move-time={MOVE_TIME}"
        ids = [client.call("match", *two, *terms) for two in combinations(self.bots, 2)]
        self._harass(daemon, lambda: tally("played"), lambda: tally("done") == len(ids))
        for id in ids:
            for number in range(1, client.call("match_status", id)["played"] + 1):
                fields = client.call("match_record", id, number)
                self.records.append(Record(**fields | {"pair": id * self.rounds + fields["pair"]}))

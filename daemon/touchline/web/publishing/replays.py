"""The replay of each game as a file. Nearly all the time of publishing goes here."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import NamedTuple

from touchline.errors import RefereeError
from touchline.games import GameError
from touchline.store.record import Record

from ..links import FileLinks
from ..pages import replay_page
from ..replay import Replay
from .frames import pack

_MOST_PROCESSES = 8
_GAMES_FOR_A_PROCESS = 25  # Fewer are drawn in less time than a process takes to start.
_BATCH_FOR_A_PROCESS = 16


class ReplayFile(NamedTuple):
    id: int
    html: bytes
    problem: str
    """Why it has no board, such as a game that is not installed."""


def draw_replays(records: Iterator[Record], count: int) -> Iterator[ReplayFile]:
    """Draw so many records, on several cores if that pays."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, count // _GAMES_FOR_A_PROCESS)
    if processes < 2:
        yield from map(_draw, records)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        while batch := list(islice(records, processes * _BATCH_FOR_A_PROCESS)):
            yield from pool.map(_draw, batch)
    except BrokenProcessPool:
        raise RefereeError("a process that drew replays died; publish again to go on") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _draw(record: Record) -> ReplayFile:
    replay, packed, problem = Replay(record), "", ""
    try:
        packed = pack(replay.frames(), f"{replay.record.to_json()}\n")
    except GameError as error:
        problem = str(error)
    page = replay_page(replay, replay.length, packed=packed, problem=problem)
    return ReplayFile(record.id, page.render(links=FileLinks("../")).encode(), problem)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()

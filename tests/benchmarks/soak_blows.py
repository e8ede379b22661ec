"""What the soak does to a referee. It signals that process and its descendants, and no others."""

import signal
import time
from collections import Counter
from contextlib import suppress

import psutil

MOVE_TIME = 2
LONGEST_FREEZE = 2 * MOVE_TIME

_MARKS = {"worker": "touchline.league.workers", "warden": "warden.py"}


def helpers(parent, role):
    found = []
    with suppress(psutil.Error):  # The parent has just ended.
        for child in parent.children(recursive=True):
            with suppress(psutil.Error):
                if any(word.endswith(_MARKS[role]) for word in child.cmdline()[-1:]):
                    found.append(child)
    return found


class Blows:
    """Each blow is a method that takes the referee, as a psutil.Process."""

    def __init__(self, random, *, may_end_it=True):
        self.dealt = Counter()
        self._random = random
        self._kinds = [
            *(self.freeze_the_referee, self.freeze_a_worker, self.stop_a_worker_for_good),
            *(self.kill_a_worker, self.kill_a_worker_and_its_warden),
            *(self.kill_a_warden, self.stop_a_warden),
            *(self.kill_the_referee, self.interrupt_the_referee) * may_end_it,
        ]

    def deal(self, referee):
        """Returns whether the referee is to end of it."""
        blow = self._random.choice(self._kinds)
        with suppress(psutil.NoSuchProcess, IndexError):  # There is no such process just now.
            blow(referee)
            self.dealt[blow.__name__.replace("_", " ")] += 1
        return blow in (self.kill_the_referee, self.interrupt_the_referee)

    def kill_the_referee(self, referee):
        referee.kill()

    def interrupt_the_referee(self, referee):
        referee.send_signal(self._random.choice([signal.SIGINT, signal.SIGTERM]))

    def freeze_the_referee(self, referee):
        self._freeze(referee)

    def freeze_a_worker(self, referee):
        self._freeze(self._any(referee, "worker"))

    def stop_a_worker_for_good(self, referee):
        self._any(referee, "worker").suspend()

    def kill_a_worker(self, referee):
        self._any(referee, "worker").kill()

    def kill_a_worker_and_its_warden(self, referee):
        worker = self._any(referee, "worker")
        self._any(worker, "warden").kill()
        worker.kill()

    def kill_a_warden(self, referee):
        self._any(referee, "warden").kill()

    def stop_a_warden(self, referee):
        self._any(referee, "warden").suspend()

    def _any(self, parent, role):
        return self._random.choice(helpers(parent, role))

    def _freeze(self, process):
        process.suspend()
        time.sleep(self._random.uniform(0, LONGEST_FREEZE))
        process.resume()

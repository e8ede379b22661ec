"""When a bot's replies arrived, as against when the referee read them."""

from time import monotonic

from touchline.processes.channel import Channel

from .timekeeper import timekeeper

_QUICK = 0.002
_QUICK_STREAK = 200


class Arrivals:
    """Has the stopwatch stamp one channel, for as long as that can matter.

    A stamp wakes another process, which would be a large part of the cost of an instant move. So
    stamping stops once many replies in a row were read at once, and starts again when one is not.
    """

    def __init__(self, channel: Channel) -> None:
        self.are_stamped = False
        self._channel = channel
        self._time = timekeeper()
        self._streak = 0
        self._looked = 0.0
        self._start_stamping()

    def before_reading(self) -> None:
        assert self._time.stopwatch
        self._time.stopwatch.catch_up()

    def latest(self, now: float) -> float:
        """When the last of what has just been read arrived. Nothing may be left unread."""
        assert self._time.stopwatch
        stamp = self._time.stopwatch.last_arrival(self._channel.source)
        # An older stamp is for bytes that were read before; the new one is being written just now.
        looked, self._looked = self._looked, monotonic()
        return min(now, self._time.at_stamp(stamp)) if stamp > looked else now

    def note_wait(self, seconds: float) -> None:
        """Hear how long it was from a request until its reply had been read."""
        if seconds > _QUICK:
            self._streak = 0
            if not self.are_stamped:
                self._start_stamping()
        elif self.are_stamped:
            self._streak += 1
            if self._streak == _QUICK_STREAK and self._time.stopwatch and not self._channel.closed:
                self._time.stopwatch.remove(self._channel.source)
                self.are_stamped = False

    def _start_stamping(self) -> None:
        if self._time.stopwatch and not self._channel.closed:
            self.are_stamped = self._time.stopwatch.add(self._channel.source)
            self._looked = monotonic()

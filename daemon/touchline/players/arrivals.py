"""When a bot's replies arrived, as against when the referee read them."""

from touchline.processes.channel import Channel

from .timekeeper import timekeeper


class Arrivals:
    """Has the stopwatch stamp one channel, and reads its stamps. All times are the timekeeper's."""

    def __init__(self, channel: Channel) -> None:
        self._source = channel.source
        self._time = timekeeper()
        stopwatch = self._time.stopwatch
        self._stopwatch = stopwatch if stopwatch and stopwatch.add(channel.source) else None

    @property
    def are_stamped(self) -> bool:
        return self._stopwatch is not None

    def before_reading(self) -> None:
        if self._stopwatch:
            self._stopwatch.catch_up()

    def latest(self, looked: float, now: float) -> float:
        """When the last of the bytes came that were not there at `looked`, and have been read."""
        if not self._stopwatch:
            return self._time.earliest_arrival(looked, now)
        stamp = self._time.at_stamp(self._stopwatch.last_arrival(self._source))
        # An older stamp is for earlier bytes. These were read in the instant that they came.
        return stamp if stamp >= looked else now

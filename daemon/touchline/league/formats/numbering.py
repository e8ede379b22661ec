"""Numbers from 1 that are taken out of order, such as those of pairs or of rounds."""


class Numbering:
    """Hands out the lowest unused number. It is small as long as there are few gaps."""

    __slots__ = ("_above", "lowest")

    def __init__(self) -> None:
        self.lowest = 1
        self._above: set[int] | None = None  # A large league has a Numbering for each two bots.

    def use(self, number: int) -> None:
        if number > self.lowest:
            self._above = self._above or set()
            self._above.add(number)
        elif number == self.lowest:
            self.lowest += 1
            while self._above and self.lowest in self._above:
                self._above.remove(self.lowest)
                self.lowest += 1

    def take(self) -> int:
        number = self.lowest
        self.use(number)
        return number

"""The short games that a bot is put through. Which apply to a game follows from its options."""

from collections.abc import Iterator
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from touchline.games import BadOption, Game, MalformedMove, new_game
from touchline.games.options import Rules
from touchline.players.clock import TimeControl

# The smallest board with a column i, then whatever is nearest to it.
_SIZES = sorted(range(2, 41), key=lambda size: (size < 5, abs(size - 5)))


class Scenario(NamedTuple):
    title: str
    turns: int
    """The game's `limit`."""
    options: Rules = MappingProxyType({})
    first: bool = True
    """Whether the bot is the first player."""
    wish: str | None = None
    """A move for the opponent to make as soon as it can."""
    opening: bool = False
    """Whether it starts from given moves, with captures among them."""
    all_phases: bool = False
    """Whether it is only for a bot that lists `all_phases`."""
    time: TimeControl | None = None
    """A clock to hold the bot to."""

    def suits(self, game: Game) -> bool:
        """Whether the game has these options, and this move in its notation."""
        try:
            if self.wish:
                game.is_legal(self.wish)
        except MalformedMove:
            return False
        return self.options.keys() <= game.rules.keys()


# Long enough for a small board to fill up, which is when captures come.
FIRST_GAME = Scenario("a game", 100, first=False)
SECOND_GAME = Scenario("a second game in the same process", 40, first=False)
FULL_SIZE = Scenario("a game at full size", 16)
VARIATIONS = (
    Scenario("an opening with captures", 130, opening=True),
    Scenario("komi, and a release", 12, {"komi": 3}, wish="release"),
    Scenario("a handicap", 8, {"handicap": 3}),
    Scenario("against a handicap", 8, {"handicap": 3}, first=False),
    Scenario("offering the pie", 4, {"pie": "on"}, all_phases=True),
    Scenario("choosing a side", 4, {"pie": "on"}, first=False, all_phases=True),
    Scenario("answering a proposal", 8, wish="propose", all_phases=True),
)
CLOCKS = (
    Scenario("no clock", 2, time=TimeControl()),
    Scenario("a clock with an increment", 6, time=TimeControl.parse("3+0.1")),
    Scenario("a clock with overtime", 6, time=TimeControl.parse("0/2x10")),
    Scenario("a limit on each move", 2, time=TimeControl(move=1)),
)


def boards(name: str) -> Iterator[Game]:
    """A game at each of its sizes, the most useful first."""
    if "size" not in new_game(name).rules:
        yield new_game(name)
    for size in _SIZES:
        with suppress(BadOption):
            yield new_game(name, size=size)

"""The short games that a bot is put through. Those for a game's rarer rules come from the game."""

from collections.abc import Iterator
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from touchline.arbiter.participants import Participant, ScriptedParticipant
from touchline.arbiter.referee import Referee
from touchline.games import BadOption, Game, new_game
from touchline.games.options import Rules
from touchline.players.clock import TimeControl

from .opponent import Opponent, open_with_captures

_HANDY_SIZE = 5  # Fills up quickly, yet has room for captures.
_SIZES = sorted(range(2, 41), key=lambda size: (size < _HANDY_SIZE, abs(size - _HANDY_SIZE)))


class Scenario(NamedTuple):
    """A Variation, whose fields these begin with, and what a check adds to one."""

    title: str
    turns: int
    options: Rules = MappingProxyType({})
    first: bool = True
    wish: str | None = None
    all_phases: bool = False
    opening: bool = False
    """Whether it starts from given moves, with captures among them if the game has any."""
    time: TimeControl | None = None
    """A clock to hold the bot to."""

    def new_game(self, board: Game) -> Game:
        return new_game(board.description, **{**self.options, "limit": self.turns})

    async def play(self, game: Game, bot: Participant) -> None:
        if self.opening:
            open_with_captures(game)
        opponent = ScriptedParticipant("opponent", Opponent(self.wish).choose)
        await Referee(game, *((bot, opponent) if self.first else (opponent, bot))).play()


# Long enough for a small board to fill up, which is when captures come.
FIRST_GAME = Scenario("a game", 100, first=False)
SECOND_GAME = Scenario("a second game in the same process", 40, first=False)
FULL_SIZE = Scenario("a game at full size", 16)
CLOCKS = (
    Scenario("no clock", 2, time=TimeControl()),
    Scenario("a clock with an increment", 6, time=TimeControl.parse("3+0.1")),
    Scenario("a clock with overtime", 6, time=TimeControl.parse("0/2x10")),
    Scenario("a limit on each move", 2, time=TimeControl(move=1)),
)
_OPENING = Scenario("an opening with captures", 130, opening=True)


def variations(board: Game) -> Iterator[Scenario]:
    has_captures = open_with_captures(_OPENING.new_game(board))
    yield _OPENING if has_captures else _OPENING._replace(title="a long opening")
    for variation in board.variations:
        yield Scenario(**variation._asdict())


def boards(name: str) -> Iterator[Game]:
    """A game at each of its sizes, the most useful first."""
    for size in _SIZES:
        with suppress(BadOption):
            yield new_game(name, size=size)
    yield new_game(name)

"""A game in progress, as its events tell it."""

import time
from typing import NamedTuple

from touchline.arbiter.events import Moved, Started
from touchline.games import Game, Outcome, opponent

from .positions import Positions


class Player(NamedTuple):
    name: str
    who: str
    """A colour; `first` or `second` until sides are chosen."""
    to_move: bool
    clock: float | None = None


def players(
    game: Game, first: str, second: str, clocks: tuple[float | None, float | None] = (None, None)
) -> list[Player]:
    """Both players, with Black before White."""
    who = game.first or "first"
    seats = zip((first, second), (who, opponent(who)), clocks, strict=True)
    both = [Player(name, who, who == game.to_move, clock) for name, who, clock in seats]
    return sorted(both, key=lambda player: player.who)


class Moment(NamedTuple):
    """All that changes in a game. The loop replaces it whole, so a thread can read it."""

    moves: int
    clocks: tuple[float, float]
    since: float
    outcome: Outcome | None = None


class Scene(NamedTuple):
    id: int
    game: Game
    players: list[Player]


class LiveGame:
    """Events only take notes. The moves are played when somebody looks."""

    def __init__(self, started: Started) -> None:
        self.id = started.id
        self._names = started.first, started.second
        self._moves = list(started.moves)
        self.reel = Positions(started.game, self._moves)
        self.now = Moment(len(self._moves), started.clocks, time.monotonic())

    def move(self, moved: Moved) -> None:
        self._moves.append(moved.move)
        self.now = Moment(len(self._moves), moved.clocks, time.monotonic())

    def end(self, outcome: Outcome) -> None:
        self.now = self.now._replace(outcome=outcome, since=time.monotonic())

    def scene(self) -> Scene:
        """The position, and the clocks as they stand at this instant."""
        now = self.now
        game = self.reel.at(now.moves, now.outcome)
        thought = time.monotonic() - now.since
        seated = [
            player._replace(clock=max(0, player.clock - thought))
            if player.to_move and player.clock
            else player
            for player in players(game, *self._names, now.clocks)
        ]
        return Scene(self.id, game, seated)

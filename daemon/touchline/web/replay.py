"""A game to step through: a stored one, or a live one as far as it has got."""

from collections.abc import Iterator

from touchline.games import Game, Move, Outcome, new_game
from touchline.store.record import Record

from .evaluations import Evaluations
from .positions import Positions
from .render import render

Frame = dict[str, str]
"""The markup of each part of a game's page that differs from move to move."""


class Replay:
    """A record without its stderr, and the frames that show it. Drawing raises GameError."""

    def __init__(self, record: Record, positions: Positions | None = None) -> None:
        self.record = record.public()
        self.length = len(record.moves)
        self.outcome = Outcome(record.result, record.reason or "") if record.result else None
        self.evaluations = Evaluations(record)
        self._positions = positions or Positions(record.game, record.moves)

    def position(self, move: int) -> Game:
        """The game after this many moves."""
        return self._positions.at(move, self.outcome if move == self.length else None)

    def frame(self, move: int) -> Frame:
        return self._frame(self.position(move))

    def frames(self) -> Iterator[Frame]:
        """Every frame in order, without the copy of the game that `frame` makes for each."""
        game = new_game(self.record.game)
        for who, move in map(Move.parse, self.record.moves):
            yield self._frame(game)
            game.play(move, who)
        if self.outcome and not game.outcome:
            game.adjudicate(self.outcome)
        yield self._frame(game)

    def _frame(self, game: Game) -> Frame:
        latest = self.evaluations.latest(len(game.moves))
        thoughts = render("thoughts.html", record=self.record, latest=latest) if latest else ""
        return {"board": game.svg(), "thoughts": thoughts}

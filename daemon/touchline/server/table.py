"""A table: one game, the options that were named for it, and the bots seated at it."""

from touchline.games import DEFAULT_GAME, Game, new_game
from touchline_protocol.limits import MOVES_IN_A_GAME
from touchline_protocol.messages import Failure

from .limits import Quota


class Table:
    """Every move on it is counted against the daemon's stored moves."""

    def __init__(self, moves: Quota) -> None:
        self.game = new_game(DEFAULT_GAME)
        self.named: dict[str, str] = {}
        self.seats: dict[str, str] = {}
        self.followed = False
        """Whether a bot has been told of this game's moves."""
        self._moves = moves

    @property
    def description(self) -> str:
        """The game, and only the options that were named."""
        return " ".join([self.game.name, *(f"{key}={value}" for key, value in self.named.items())])

    def restart(self, name: str, named: dict[str, str]) -> None:
        self.replace(new_game(name, **named), named)

    def replace(self, game: Game, named: dict[str, str]) -> None:
        self._moves.take(len(game.history) - len(self.game.history))
        self.game, self.named, self.followed = game, named, False

    def check_room(self) -> None:
        """Raise Failure unless one more move can be stored."""
        check_length(len(self.game.history) + 1)
        self._moves.check()

    def play(self, move: str, who: str) -> None:
        moves = self._moves
        if moves.used >= moves.limit or len(self.game.history) >= MOVES_IN_A_GAME:
            self.check_room()
        self.game.play(move, who)
        moves.used += 1

    def undo(self) -> None:
        if self.followed:  # To a bot, a copy is another game, for which it is set up afresh.
            self.replace(self.game.copy(), self.named)
        before = len(self.game.history)
        self.game.undo()
        self._moves.give(before - len(self.game.history))

    def clear(self) -> None:
        self._moves.give(len(self.game.history))


def check_length(moves: int) -> None:
    if moves > MOVES_IN_A_GAME:
        raise Failure("too large", f"a game is limited to {MOVES_IN_A_GAME:,} moves")

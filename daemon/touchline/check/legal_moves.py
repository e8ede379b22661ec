"""Comparing a bot's `legal_moves` with the referee's, and shortening a game where they differ."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import trio

from touchline.games import Game, MalformedMove, new_game
from touchline.games.move import Move
from touchline.players.conversation import Stage, as_text
from touchline.players.player import Player
from touchline.stats.words import counted
from touchline_protocol.messages import shorten

from .examinee import MOVE_SECONDS, explain_play
from .mistakes import Caught
from .opponent import Opponent

_GAMES = 12
_TURNS = 100
_SEARCH_SECONDS = 5.0
_SHORTEN_SECONDS = 10.0
_MOST_SHORTENED = 6
_MOST_NAMED = 8


class Difference(NamedTuple):
    game: Game
    """Stopped at the first position in which the lists differ."""
    missing: list[str]
    illegal: list[str]

    def __str__(self) -> str:
        wrongs = [f"leaves out {_some(self.missing)}"] if self.missing else []
        wrongs += [f"has {_some(self.illegal)}, which cannot be played"] if self.illegal else []
        history, count = ", ".join(self.game.history), len(self.game.history)
        where = f"after {counted(count, 'move')} ({history})" if count else "at the start"
        wrong = f"its list for {self.game.to_move} {' and '.join(wrongs)}"
        return f"In {self.game.description}, {where}, {wrong}."


class Comparison:
    """Takes a bot through games by `play` or `position`, and asks for its list at every turn."""

    def __init__(self, board: Game, set_up: Callable[[Game], Awaitable[Player]]) -> None:
        self.positions = 0
        self._description = new_game(board.description, limit=_TURNS).description
        self._set_up = set_up

    async def find_difference(self) -> Difference | None:
        """The shortest that can be found in a few seconds. Raises Caught."""
        deadline, found = trio.current_time() + _SEARCH_SECONDS, []
        for seed in range(_GAMES):
            if difference := await self._follow(Opponent(None, seed).choose):
                found.append(difference)
            if trio.current_time() > deadline:
                break
        deadline = trio.current_time() + _SHORTEN_SECONDS
        promising = sorted(found, key=_length)[:_MOST_SHORTENED]
        shortened = [await self._shorten(difference, deadline) for difference in promising]
        return min(shortened, key=_length, default=None)

    async def _shorten(self, best: Difference, deadline: float) -> Difference:
        """Leave moves out for as long as a difference remains."""
        candidates = _with_fewer(best.game.moves)
        while trio.current_time() < deadline and (moves := next(candidates, None)) is not None:
            if shorter := await self._follow(_replaying(moves)):
                best, candidates = shorter, _with_fewer(shorter.game.moves)
        return best

    async def _follow(self, choose: Callable[[Game], str | None]) -> Difference | None:
        """Compare at each position of a game, which `choose` plays until it has no move."""
        game = new_game(self._description)
        player = await self._set_up(game)
        player.link.conversation.stage = Stage.PLAYING
        while game.to_move:
            is_asked = player.all_phases or not game.default_decision()
            if is_asked and (difference := await self._compare(player, game)):
                return difference
            if (move := choose(game)) is None:
                break
            game.play(move)
        return None

    async def _compare(self, player: Player, game: Game) -> Difference | None:
        try:
            replies = await player.link.exchange(
                [*player.news(game), ("legal_moves",)], MOVE_SECONDS
            )
        except Caught as caught:
            raise explain_play(caught, game) from None
        self.positions += 1
        ours = game.legal_moves()
        words = set(as_text(replies[-1]).split())
        theirs = words & {*ours} | {_canonical(game, word) for word in words - {*ours}}
        illegal = [move for move in sorted(theirs - {*ours}) if not _is_legal(game, move)]
        is_any_choice_enough = theirs and not game.lists_all_moves
        missing = [] if is_any_choice_enough else [move for move in ours if move not in theirs]
        return Difference(game, missing, illegal) if missing or illegal else None


def _length(difference: Difference) -> int:
    return len(difference.game.moves)


def _with_fewer(moves: Sequence[Move]) -> Iterator[list[Move]]:
    """The moves with some left out: long runs first, and at last any two."""
    length = len(moves) // 2
    while length:
        for start in range(0, len(moves), length):
            yield [*moves[:start], *moves[start + length :]]
        length //= 2
    for pair in combinations(range(len(moves)), 2):
        yield [move for index, move in enumerate(moves) if index not in pair]


def _replaying(moves: list[Move]) -> Callable[[Game], str | None]:
    """Each player makes its own moves in order, and skips any that have become illegal."""

    def choose(game: Game) -> str | None:
        for move in [move for move in moves if move.who == game.to_move]:
            moves.remove(move)
            if game.is_legal(move.text):
                return move.text
        return None

    return choose


def _canonical(game: Game, word: str) -> str:
    try:
        return game.parse(word)[0]
    except MalformedMove:
        return word


def _is_legal(game: Game, move: str) -> bool:
    try:
        return game.is_legal(move)
    except MalformedMove:
        return False


def _some(moves: list[str]) -> str:
    more = f" and {len(moves) - _MOST_NAMED} more" if len(moves) > _MOST_NAMED else ""
    return " ".join(shorten(move, 60) for move in moves[:_MOST_NAMED]) + more

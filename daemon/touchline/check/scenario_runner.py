"""Playing one scenario, and working out why a move was refused, by either side."""

from touchline.arbiter.spec import MARGIN
from touchline.games import Game, IllegalMove, MalformedMove
from touchline.players.clock import Clock, TimeControl
from touchline.players.conversation import Stage, as_text
from touchline.players.player import Player
from touchline.players.timekeeper import timekeeper
from touchline_protocol.messages import Call

from . import mistakes
from .mistakes import Caught
from .opponent import Opponent, column, open_with_captures
from .probe import Refused
from .scenarios import Scenario

HASTE = TimeControl(main=1)
"""What a bot is told where time is not on trial, so that it moves at once. It is not held to it."""

_MOVE_SECONDS = 60.0
_GAME_SECONDS = 8.0  # Of thinking, after which a slow bot's game is cut short.


class ScenarioRunner:
    def __init__(self, player: Player, game: Game, scenario: Scenario) -> None:
        self._player = player
        self._game = game
        self._scenario = scenario
        self._clock = Clock(scenario.time or HASTE)
        self._thought = 0.0
        self._played: set[str] = set()

    async def play(self) -> None:
        """Play to the end, with a bot that is set up. Raises Caught."""
        game, sparring = self._game, Opponent(self._scenario.wish)
        if self._scenario.opening:
            open_with_captures(game)
        while who := game.to_move:
            if self._thought > _GAME_SECONDS:
                game.end_by_count()
            elif (who in ("first", game.first)) == self._scenario.first:
                await self._decide(who)
            else:
                game.play(sparring.choose(game))
        assert game.outcome
        if "gameover" in self._player.commands:
            await self._ask([("gameover", *game.outcome)], _MOVE_SECONDS)

    async def _decide(self, who: str) -> None:
        player, game, clock, turn = self._player, self._game, self._clock, self._game.turn
        if not player.all_phases and (decision := game.default_decision()):
            game.play(decision)
            return
        clock.begin((turn, who))
        calls = player.turn(game, who, clock)
        started = timekeeper().now()
        answer = await self._ask(calls, clock.allowance if self._scenario.time else _MOVE_SECONDS)
        seconds = player.link.arrived - started
        self._thought += seconds
        self._judge(answer)
        if self._scenario.time:
            clock.charge(seconds)
            if game.turn != turn:
                clock.end_turn()

    async def _ask(self, calls: list[Call], allowance: float) -> str:
        link, optional = self._player.link, int(calls[-1] == ("move_info",))
        link.conversation.stage = Stage.PLAYING
        try:
            replies = await link.exchange(calls, allowance, margin=MARGIN, optional=optional)
        except Caught as caught:
            if caught.call[0] != "play":
                raise
            if self._is_first_in_column_i(caught.call):
                raise Caught(mistakes.LETTER_I, caught.evidence) from None
            if isinstance(caught, Refused):
                raise Caught(mistakes.DRIFT, caught.evidence) from None
            raise
        return as_text(replies[-1 - optional]).strip()

    def _judge(self, answer: str) -> None:
        game = self._game
        try:
            move = game.play(answer)
        except MalformedMove as error:
            raise Caught(mistakes.NOTATION, f"{error}.") from None
        except IllegalMove as error:
            evidence = f"Its move is illegal: {error}."
            if self._meant_the_column_before(answer, error):
                evidence += " One column to the left, it would be legal."
                raise Caught(mistakes.LETTER_I, evidence) from None
            keeps_a_board = "position" not in self._player.commands
            raise Caught(mistakes.DRIFT if keeps_a_board else mistakes.ILLEGAL, evidence) from None
        if not (self._player.all_phases or game.is_plain(move)):
            raise Caught(mistakes.ILLEGAL, f"{move} is only for a bot that lists all_phases.")
        self._played.add(column(move))

    def _is_first_in_column_i(self, call: Call) -> bool:
        moves = [entry for entry in self._game.history if column(entry.split()[1]) == "i"]
        return moves[:1] == [f"{call[1]} {call[2]}"]

    def _meant_the_column_before(self, answer: str, error: IllegalMove) -> bool:
        letter = column(answer)
        if letter <= "i" or "i" in self._played or error.code != "off-board":
            return False
        return self._game.is_legal(chr(ord(letter) - 1) + answer[1:])

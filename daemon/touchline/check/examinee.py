"""The bot's side of a game in a check. Where a match would rule a forfeit, this names a mistake."""

from touchline.arbiter.events import Decision
from touchline.arbiter.player_participant import PlayerParticipant
from touchline.arbiter.spec import Terms
from touchline.errors import BotFault
from touchline.games import Game, IllegalMove, MalformedMove, Outcome
from touchline.players.clock import Clock, TimeControl
from touchline.players.player import Player
from touchline.players.starvation import Starvation
from touchline.store.record import MoveInfo
from touchline_protocol.messages import Call, Reply

from . import mistakes
from .mistakes import Caught
from .opponent import column
from .probe import Refused, Tail

HASTE = TimeControl(main=1)
"""What a bot is told where time is not on trial, so that it moves at once. It is not held to it."""

MOVE_SECONDS = 60.0

_GAME_SECONDS = 8.0  # Of thinking, after which a slow bot's game is cut short.
_GAMEOVER_SECONDS = 10.0


class _HastyClock(Clock):
    @property
    def allowance(self) -> float:
        return MOVE_SECONDS

    def charge(self, seconds: float) -> None:
        pass


class Examinee(PlayerParticipant):
    """A bot that is set up for a game, on a Probe. Its decisions raise Caught."""

    def __init__(self, player: Player, game: Game, time: TimeControl | None, tail: Tail) -> None:
        clock = Clock(time) if time else _HastyClock(HASTE)
        super().__init__(player.bot.name, clock, Terms(game.description), seed=1)
        self.player = player
        self.infos: list[MoveInfo] = []
        self.around_warning: list[str] = []
        """The exchange up to the first reply to `move_info` that was dropped."""
        self._tail = tail
        self._columns: set[str] = set()
        if time and player.link.process:
            self._starvation = Starvation(player.link.process, clock)

    async def decide(self, game: Game) -> Decision:
        try:
            decision = await super().decide(game)
        except Caught as caught:
            raise explain_play(caught, game) from None
        self._columns.add(column(decision.move))
        if game.to_move and self.charged > _GAME_SECONDS:
            game.end_by_count()
        return decision

    async def hear(self, outcome: Outcome) -> None:
        if "gameover" in self.player.commands:
            await self.player.link.exchange([("gameover", *outcome)], _GAMEOVER_SECONDS)

    def _read_info(self, reply: Reply) -> MoveInfo | None:
        if info := super()._read_info(reply):
            self.infos.append(info)
        elif self.warning and not self.around_warning:
            self.around_warning = list(self._tail.lines)
        return info

    def _play(self, game: Game, answer: str) -> str:
        try:
            return super()._play(game, answer)
        except BotFault as fault:
            raise self._explain_move(game, answer, fault.__cause__) from None

    def _explain_move(self, game: Game, answer: str, error: BaseException | None) -> Caught:
        if isinstance(error, MalformedMove):
            return Caught(mistakes.NOTATION, f"{error}.")
        if not isinstance(error, IllegalMove):
            return Caught(mistakes.ILLEGAL, f"{answer} is only for a bot that lists all_phases.")
        evidence = f"Its move is illegal: {error}."
        if self._meant_the_column_before(game, answer, error):
            evidence += " One column to the left, it would be legal."
            return Caught(mistakes.LETTER_I, evidence)
        keeps_a_board = "position" not in self.player.commands
        return Caught(mistakes.DRIFT if keeps_a_board else mistakes.ILLEGAL, evidence)

    def _meant_the_column_before(self, game: Game, answer: str, error: IllegalMove) -> bool:
        letter = column(answer)
        if letter <= "i" or "i" in self._columns or error.code != "off-board":
            return False
        return game.is_legal(chr(ord(letter) - 1) + answer[1:])


def explain_play(caught: Caught, game: Game) -> Caught:
    """Name the likely cause, if it was at a `play` that the bot failed."""
    if caught.call[0] != "play":
        return caught
    if _is_first_in_column_i(caught.call, game):
        return Caught(mistakes.LETTER_I, caught.evidence)
    return Caught(mistakes.DRIFT, caught.evidence) if isinstance(caught, Refused) else caught


def _is_first_in_column_i(call: Call, game: Game) -> bool:
    return call[1:] == next((move for move in game.moves if column(move.text) == "i"), None)

"""A running bot as a participant in a game."""

from touchline.errors import BotFault
from touchline.games import Game, IllegalMove, MalformedMove, Outcome
from touchline.players.clock import Clock
from touchline.players.conversation import Stage, as_text
from touchline.players.move_info import read_move_info
from touchline.players.player import Player
from touchline.players.starvation import Starvation
from touchline.store.record import MoveInfo
from touchline_protocol.messages import Reply

from .events import Decision
from .participants import Participant
from .spec import Terms

_PLAYING = Stage.PLAYING


class PlayerParticipant(Participant):
    """Asks a running bot for its moves, and holds it to its clock and the rules.

    Where the bot comes from is for a subclass to say, which sets `player` before the first move.
    """

    player: Player

    def __init__(self, name: str, clock: Clock, terms: Terms, seed: int) -> None:
        super().__init__(name, clock)
        self.charged = 0.0
        """The seconds that all its decisions took."""
        self.warning = ""
        """The first thing that it did wrong without forfeiting."""
        self._terms = terms
        self._seed = seed
        self._starvation: Starvation | None = None

    async def decide(self, game: Game) -> Decision:
        player, clock, who, turn = self.player, self.clock, game.to_move, game.turn
        assert who
        if not player.all_phases and (default := game.default_decision()):
            return Decision(who, game.play(default), by_default=True)
        clock.begin((turn, who))
        try:
            if player.game is not game:
                await player.set_up(game, self._seed, self._terms.startup)
            calls = player.turn(game, who, clock)
            self._running_since = self._time.now()
            replies = await player.link.exchange(
                calls,
                clock.allowance,
                margin=self._terms.margin,
                optional=player.gives_move_info,
                starvation=self._starvation,
            )
            seconds = player.link.arrived - player.link.sent
            clock.charge(seconds)
        except BotFault as fault:
            replies, seconds = await self._recover(fault, game, who)
            player = self.player
        self._running_since = None
        self.charged += seconds
        player.link.conversation.stage = _PLAYING
        info = self._read_info(replies.pop()) if player.gives_move_info else None
        move = self._play(game, as_text(replies[-1]).strip())
        if game.turn != turn:
            clock.end_turn()
        return Decision(who, move, seconds, info)

    async def hear(self, outcome: Outcome) -> None:
        await self.player.hear(outcome)

    async def _recover(self, fault: BotFault, game: Game, who: str) -> tuple[list[Reply], float]:
        """The replies to a turn that failed, if they can still be had, and the seconds charged."""
        raise fault

    def _play(self, game: Game, answer: str) -> str:
        """Play its answer to `genmove`, and return that as it is written down."""
        try:
            move = game.play(answer)
        except MalformedMove as error:
            cause = f"gave no move of the game's notation: {error}"
            raise self._refuse(game, answer, "protocol", cause) from error
        except IllegalMove as error:
            raise self._refuse(game, answer, "illegal", f"made an illegal move: {error}") from error
        if not (self.player.all_phases or game.is_plain(move)):
            game.undo()
            cause = f"made an illegal move: {move} is only for a bot that lists all_phases"
            raise self._refuse(game, answer, "illegal", cause)
        return move

    def _refuse(self, game: Game, answer: str, reason: str, cause: str) -> BotFault:
        return self.player.link.fault(reason, cause, ("genmove", game.to_move or ""), f"= {answer}")

    def _read_info(self, reply: Reply) -> MoveInfo | None:
        try:
            return read_move_info(reply)
        except ValueError as error:
            if not self.warning:
                self.warning = f"a reply to move_info was dropped: {error}"
                if transcript := self.player.link.conversation.transcript:
                    transcript.note("referee", "!", f"{self.name}: {self.warning}")
            return None

"""The one game loop. Matches, live tables, `genmove` and `check` all run on it."""

from time import gmtime, strftime

import trio

from touchline.errors import BotFault
from touchline.games import Game, IllegalMove, Outcome
from touchline.store.record import MoveInfo, Record
from touchline_protocol.limits import MOVES_IN_A_GAME

from .adjudication import Adjudicator
from .events import Decision, Emit, Ended, Moved, Started, Status
from .participants import ClientParticipant, Participant


class Referee:
    """Runs one game between two participants, from wherever it stands to its end.

    `play` asks each in turn for a decision. `push` and `end` come from other tasks, and have taken
    their whole effect when they return: on the game, the clocks and the onlookers.
    """

    def __init__(
        self,
        game: Game,
        first: Participant,
        second: Participant,
        *,
        emit: Emit | None = None,
        id: int = 0,
        adjudicator: Adjudicator | None = None,
    ) -> None:
        self.game = game
        self.first = first
        self.second = second
        self.fault: BotFault | None = None
        """What decided the game, if it was forfeited."""
        self._emit = emit
        self._id = id
        self._adjudicator = adjudicator
        self._opening = len(game.history)
        self._decisions: list[Decision] = []
        self._started = strftime("%Y-%m-%dT%H:%M:%SZ", gmtime())
        self._has_begun = False
        self._mover: Participant | None = None
        self._scope = trio.CancelScope()

    def participant(self, who: str) -> Participant:
        """Who plays a colour, or is `first` or `second`. During the pie, Black is first."""
        return self.first if who in ("first", self.game.first or "black") else self.second

    def begin(self) -> None:
        """Announce the game and start a client's clock, without waiting for bots to start up."""
        if self._has_begun:
            return
        self._has_begun = True
        if self._emit:
            game, names = self.game, (self.first.name, self.second.name)
            clocks = self.first.clock.allowance, self.second.clock.allowance
            moves = game.history.copy()
            self._emit(
                Started(
                    self._id, game.description, *names, moves, clocks, self.status(), self._started
                )
            )
        self._hand_over()

    async def play(self) -> None:
        """Play to the end. A fault is a result; any other error leaves the game unfinished."""
        # By name, so that two games which want the same two remote bots cannot deadlock.
        both = sorted((self.first, self.second), key=lambda participant: participant.name)
        try:
            with self._scope:
                try:
                    for asked in both:
                        await asked.sit(self.game)
                    for participant in both:
                        participant.on_fault = self._hear_fault
                    self.begin()
                    while self._mover:
                        asked = self._mover
                        if decision := await asked.decide(self.game):
                            self._take(decision)
                except BotFault as fault:
                    self._forfeit(asked, fault)
            assert self.game.outcome
            with trio.CancelScope(shield=True):  # The game is finished, so a stop must not lose it.
                for participant in both:
                    await participant.hear(self.game.outcome)
        finally:
            self._mover = None
            for participant in both:
                participant.stop_clock()
                participant.leave()

    async def play_one(self) -> Decision:
        """Have the bot to move make one move, as for `genmove`. The game must not be over.

        A fault is raised, and decides nothing. Nobody is told the result.
        """
        assert self.game.to_move
        asked = self._mover = self.participant(self.game.to_move)
        try:
            await asked.resume(self.game)
            decision = await asked.decide(self.game)
            assert decision
            self._take(decision)
            return decision
        finally:
            self._mover = None
            asked.stop_clock()
            asked.leave()

    def push(self, move: str, who: str) -> Decision:
        """Play a client's move, after `begin`. Raises GameError, and then changes nothing."""
        self.game.check_turn(who)
        if not isinstance(self._mover, ClientParticipant):
            raise IllegalMove("out-of-turn", f"{self.participant(who).name} moves for {who}")
        decision = self._mover.play(self.game, move, who)
        self._take(decision)
        return decision

    def end(self, outcome: Outcome) -> None:
        """End the game from outside, even while a bot thinks. Raises IllegalMove if it is over."""
        self.game.adjudicate(outcome)
        self._finish()

    def status(self) -> Status:
        """Where the game stands now, with the running clock read at this instant."""
        return Status.of(self.game, (self.first.read_clock(), self.second.read_clock()))

    def record(self) -> Record:
        """The game so far. Moves from before the referee came count as its opening."""
        game, both = self.game, (self.first, self.second)
        result, reason = game.outcome or (None, None)
        winner = game.outcome and game.outcome.winner
        info: list[MoveInfo | None] = [decision.info for decision in self._decisions]
        times_ms = [int(decision.seconds * 1e6) / 1000 for decision in self._decisions]
        return Record(
            id=self._id,
            opening=self._opening,
            started=self._started,
            game=game.description,
            first=self.first.name,
            second=self.second.name,
            black=self.participant("black").name,
            white=self.participant("white").name,
            versions={participant.name: participant.version for participant in both},
            moves=game.history.copy(),
            times_ms=[0.0] * self._opening + times_ms,
            result=result,
            reason=reason,
            winner=self.participant(winner).name if winner else None,
            detail=str(self.fault or ""),
            info=[None] * self._opening + info if any(info) else [],
            options={one.name: one.options for one in both if one.options},
        )

    def _take(self, decision: Decision) -> None:
        """Note a move that has been played, and pass the turn on."""
        self._decisions.append(decision)
        if self._emit:
            clocks = self.first.clock.allowance, self.second.clock.allowance
            self._emit(Moved(self._id, self.game.history[-1], clocks, decision, self.status()))
        if self._adjudicator and self._mover and self.game.to_move and self.game.first:
            rival = self.second if self._mover is self.first else self.first
            if winner := self._adjudicator.hear(decision, self._mover, rival):
                self.game.adjudicate(Outcome.win(self._colour(winner), "adjudicated"))
        self._hand_over()

    def _hand_over(self) -> None:
        game = self.game
        if game.to_move and len(game.history) >= MOVES_IN_A_GAME:
            game.end_by_count()
        if (who := game.to_move) is None:
            return self._finish()
        mover, waiter = self.first, self.second
        if who != game.first and who != "first":
            mover, waiter = waiter, mover
        if waiter.fault:
            return self._forfeit(waiter, waiter.fault)
        self._mover = mover
        return mover.begin_turn(game)

    def _hear_fault(self, participant: Participant) -> None:
        """The mover's own fault is left to `decide`, since its last reply may still count."""
        if self._mover and participant is not self._mover and participant.fault:
            self._forfeit(participant, participant.fault)

    def _forfeit(self, loser: Participant, fault: BotFault) -> None:
        if self.game.to_move:
            self.fault = fault
            self.end(Outcome.forfeit(self._colour(loser), fault.reason))

    def _colour(self, participant: Participant) -> str:
        return "black" if participant is self.participant("black") else "white"

    def _finish(self) -> None:
        assert self.game.outcome
        self._mover = None
        self._scope.cancel()
        self.first.stop_clock()
        self.second.stop_clock()
        if self._emit:
            self._emit(Ended(self._id, *self.game.outcome, self.status()))

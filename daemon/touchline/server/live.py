"""A table's game while its clocks run."""

from collections.abc import Mapping, Sequence
from functools import partial
from secrets import randbits

import trio
from msgspec.structs import replace

from touchline.arbiter.bot import BotParticipant
from touchline.arbiter.events import Ended, Event, Moved, as_json
from touchline.arbiter.participants import ClientParticipant, Participant
from touchline.arbiter.referee import Referee
from touchline.errors import TouchlineError
from touchline.games import new_game
from touchline.league.config.values import BadSetting, Settings, seconds
from touchline.log import logger
from touchline.players.clock import TimeControl
from touchline.players.entrant import Entrant, distinct
from touchline.players.pool import Pool
from touchline.store.record import STDERR_MARK, Record
from touchline_protocol.messages import Failure

from .daemon import Daemon, check_sides
from .limits import Quota
from .table import ABORTED, Table

SEATS = ("first", "second")

# A game sets room aside for its moves, so that it can finish if others then fill the daemon.
_MOST_RESERVED = 1000
_RESERVED_SHARE = 1000  # It takes at most one part in so many of the room that is left.


class LiveGame:
    """Puts a table's game on the game loop, with its seated bots and with clients for the rest.

    It runs in a task of the daemon's, with bots of its own, since a shared table can outlive the
    client that started it.
    """

    def __init__(
        self,
        table: Table,
        daemon: Daemon,
        processes: Quota,
        options: Mapping[str, str],
        times_ms: Sequence[float] = (),
    ) -> None:
        """Start the game, or raise Failure. `times_ms` are charged for the moves made so far."""
        if table.game.outcome:
            raise Failure("not allowed", "the game is over; start another with game or clear_board")
        time, margin = _read_clock(options, daemon.terms.margin)
        bots = _seated_bots(table, daemon, time)
        self._remote = {bot.name for bot in bots.values() if bot.remote}
        self._local = len(bots) - len(self._remote)
        processes.take(self._local)
        daemon.booked |= dict.fromkeys(self._remote, table.game)
        room = max(0, daemon.moves.limit - daemon.moves.used)
        self._reserved = min(_MOST_RESERVED, room // _RESERVED_SHARE)
        daemon.moves.take(self._reserved)

        self._table, self._daemon, self._processes = table, daemon, processes
        self._times_ms = list(times_ms)
        self._trouble = ""  # Why the game is void, if it is.
        self._scope = trio.CancelScope()
        self._pool = Pool(daemon.nursery, daemon.lobby, keep=0)
        terms = replace(daemon.terms, margin=margin, adjudication=None, logs=None)
        first, second = (
            BotParticipant(bots[seat], terms, self._pool, randbits(31))
            if seat in bots
            else ClientParticipant(f"({seat})", time, margin)
            for seat in SEATS
        )
        self.referee = Referee(table.game, first, second, emit=self._emit)
        if times_ms:
            self._charge(times_ms)
        table.live, table.followed = self, True
        self.referee.begin()
        daemon.nursery.start_soon(self._run)

    @property
    def has_plain_bot(self) -> bool:
        """Whether a bot has shaken hands that meets only the board, and so accepts no proposal."""
        players = (getattr(each, "player", None) for each in self._participants)
        return any(player and not player.all_phases for player in players)

    def play(self, move: str, who: str) -> None:
        mover = self.referee.participant(who)
        if isinstance(mover, BotParticipant):
            raise Failure("not allowed", f"{mover.name} moves for {who}")
        if refusal := self._lack_of_room():
            if mover.clock.control.timed and self.referee.game.is_legal(move, who):
                # Or it would lose on time through no fault of its own.
                self._trouble = str(refusal)
                self.referee.end(ABORTED)
            raise refusal
        self.referee.push(move, who)

    def record(self) -> Record:
        record = self.referee.record()
        if spent := self._times_ms:
            record = replace(record, opening=0, times_ms=spent + record.times_ms[len(spent) :])
        return replace(record, detail=record.detail or self._trouble)

    @property
    def _participants(self) -> tuple[Participant, Participant]:
        return self.referee.first, self.referee.second

    def _charge(self, times_ms: Sequence[float]) -> None:
        game = new_game(self.referee.game.description)
        for (who, move), ms in zip(self.referee.game.moves, times_ms, strict=False):
            clock, turn = self.referee.participant(who).clock, game.turn
            game.play(move, who)
            clock.charge(ms / 1000)
            if game.turn != turn:
                clock.end_turn()

    async def _run(self) -> None:
        try:
            with self._scope:
                await self.referee.play()
        except TouchlineError as error:
            self._trouble = str(error)
        except Exception:
            logger().exception("the referee failed; only this game is lost")
            self._trouble = "the referee failed"
        finally:
            booked = self._daemon.booked
            for name in self._remote:
                if booked.get(name) is self.referee.game:
                    del booked[name]
            if not self.referee.game.outcome:
                self.referee.end(ABORTED)
            try:
                await self._pool.dismiss_idle()
            finally:
                self._processes.give(self._local)

    def _emit(self, event: Event) -> None:
        if isinstance(event, Moved):
            self._count_move()
        elif isinstance(event, Ended):
            self._daemon.moves.give(self._reserved)
        if not self._table.watchers:
            return
        news = as_json(event)
        news.pop("moves", None)  # They can take megabytes, and a table has `history`.
        if isinstance(event, Ended) and (detail := self._public_detail()):
            news["detail"] = detail
        self._table.tell(news)

    def _count_move(self) -> None:
        """A client's move is refused if there is no room. A bot's has been made, so it ends."""
        if refusal := self._lack_of_room():
            self._trouble = str(refusal)
            self._scope.cancel()
        if self._reserved and not self._daemon.moves.has_room():
            self._reserved -= 1
        else:
            self._daemon.moves.used += 1

    def _lack_of_room(self) -> Failure | None:
        moves = self._daemon.moves
        return None if self._reserved or moves.has_room() else moves.refusal()

    def _public_detail(self) -> str:
        """What a result does not say by itself. That a client ran out of time, it does."""
        fault = self.referee.fault
        is_bots = fault and fault.bot not in (f"({seat})" for seat in SEATS)
        return (str(fault) if is_bots else self._trouble).partition(STDERR_MARK)[0]


def _read_clock(options: Mapping[str, str], margin: float) -> tuple[TimeControl, float]:
    settings = Settings(options)
    try:
        time = settings.get_or("time", TimeControl.parse, TimeControl())
        move = settings.get("move_time", seconds)
        return replace(time, move=move), settings.get_or(
            "margin", partial(seconds, zero=True), margin
        )
    except BadSetting as error:
        raise Failure("unacceptable option", str(error)) from None


def _seated_bots(table: Table, daemon: Daemon, time: TimeControl) -> dict[str, Entrant]:
    """By seat. A bot keeps its own clock unless the game has one."""
    bots = {seat: daemon.find_bot(name) for seat in SEATS if (name := table.bot_at(seat))}
    check_sides(list(bots.values()))
    for bot in bots.values():
        daemon.check_available(bot)
    timed = (replace(bot, time=time) if time.timed else bot for bot in bots.values())
    return dict(zip(bots, distinct(timed), strict=True))

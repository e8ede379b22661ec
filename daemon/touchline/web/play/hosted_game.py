"""One person's game, refereed at a live table of the daemon."""

from datetime import UTC, datetime
from math import inf
from typing import Any

import msgspec
import trio

from touchline.errors import RefereeError
from touchline.games import Outcome
from touchline.store.record import Record
from touchline_protocol import Failure

from .places import IDLE_SECONDS, Places
from .session import Session
from .snapshot import SEATS, Seat, Setup, Snapshot, other_seat

# In a record. No bot can have these names.
HOST, FRIEND = "(guest)", "(guest 2)"

_AWAY_SECONDS = 45  # an open page asks for news at least twice in this time


class HostedGame:
    """Passes people's moves to the daemon, and keeps what its events tell in `snapshot`.

    The game outlives its table. It can be set aside whenever a person is to move, and the next
    move brings it back: it takes a place, replays the moves so far, and goes live again.
    """

    def __init__(self, setup: Setup, places: Places, nursery: trio.Nursery) -> None:
        self.setup = setup
        self.snapshot = Snapshot.at_start(setup)
        self.version = 1
        self.last_move_at = trio.current_time()
        self._places = places
        self._nursery = nursery
        self._session: Session | None = None
        self._live = False
        self._times_ms: list[float] = []
        self._started = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._seen_at = dict.fromkeys(SEATS, -inf)
        self._changed = trio.Event()
        self._busy = trio.Lock()

    # What people do

    async def begin(self) -> None:
        """Have the daemon check the set-up, and a bot that is first move. Raises Failure."""
        async with self._busy:
            await self._go_live_when_due(await self._table())

    def welcome_friend(self) -> None:
        self.last_move_at = trio.current_time()
        self.saw(other_seat(self.setup.host_seat))
        self._show(self.snapshot._replace(inviting=False))

    async def play(self, seat: Seat, move: str, moves_seen: int | None = None) -> None:
        """Put a move to the referee, if it answers the position as it stands. Raises Failure."""
        async with self._busy:
            self._check_open()
            before = self.snapshot
            if before.seat_to_move != seat:
                raise Failure("not allowed", "it is not your turn")
            if moves_seen not in (None, len(before.told)):
                raise Failure("not allowed", "the game has moved on")
            session = await self._table()
            await session.execute("play", before.who(seat), move)
            try:
                await self._go_live_when_due(session)
            except Failure:
                self._show(before)  # nobody could answer the move, so it can be made again later
                raise

    async def resign(self, seat: Seat) -> None:
        """Resign, also in the opponent's turn. Raises Failure."""
        async with self._busy:
            self._check_open()
            session = await self._table()
            who = self.snapshot.who(seat)
            if self.snapshot.seat_to_move == seat:
                await session.execute("play", who, "resign")
            else:
                await session.execute("adjudicate", *Outcome.forfeit(who, "resign"))

    async def leave(self, seat: Seat) -> None:
        """Close the game with no result; but to leave a friend in mid-game is to resign."""
        if self.snapshot.is_over:
            return
        if not self.setup.bot and self.snapshot.both_have_moved:
            await self.resign(seat)
            return
        async with self._busy:
            if not self.snapshot.game.outcome:
                await self._leave_table()
                self._show(self.snapshot._replace(closed=True, inviting=False))

    # Following it

    async def wait_past(self, version: int) -> None:
        while self.version == version:
            await self._changed.wait()

    def saw(self, seat: Seat) -> None:
        """Note that this player has the page open."""
        self._seen_at[seat] = trio.current_time()

    def is_present(self, seat: Seat) -> bool:
        return trio.current_time() - self._seen_at[seat] < _AWAY_SECONDS

    # Its place

    @property
    def has_place(self) -> bool:
        return self._session is not None or self._busy.locked()

    @property
    def clock_runs(self) -> bool:
        return self._live and bool(self.setup.clock)

    @property
    def can_be_set_aside(self) -> bool:
        """Whether it waits for a person, who is not thinking against a clock."""
        if self._busy.locked() or not self._waits_for_a_person():
            return False
        abandoned = not any(map(self.is_present, SEATS))
        idle = trio.current_time() - self.last_move_at >= IDLE_SECONDS
        return not self.clock_runs or abandoned or idle

    async def set_aside(self) -> None:
        async with self._busy:
            if self._session and self._live:
                self._times_ms = (await self._session.execute("record"))["times_ms"]
            if self._waits_for_a_person():
                await self._leave_table()

    def _waits_for_a_person(self) -> bool:
        seat = self.snapshot.seat_to_move
        return not self.setup.is_bot(seat) if seat else self.snapshot.inviting

    # At the daemon

    async def _table(self) -> Session:
        """The session, with the game as it stands at its table."""
        if self._session:
            return self._session
        setup = self.setup
        try:
            session = await self._places.take(self)
            await session.execute("game", *self.snapshot.game.description.split())
            if setup.bot is not None:
                await session.execute("seat", other_seat(setup.host_seat), setup.bot)
            for move in self.snapshot.game.moves:
                await session.execute("play", move.who, move.text)
                await trio.lowlevel.checkpoint()
            session.on_event = self._hear
            await session.execute("watch")
        except BaseException:
            await self._places.give_back(self)
            raise
        self._session = session
        return session

    async def _go_live_when_due(self, session: Session) -> None:
        """No clock starts before both people have moved, since one of them may not be there."""
        snapshot = self.snapshot
        seat = snapshot.seat_to_move
        if self._live or not seat or not (self.setup.is_bot(seat) or snapshot.both_have_moved):
            return
        try:
            with trio.CancelScope(shield=True):  # or a bot would never answer the move
                await session.start_live(self.setup.clock, self._times_so_far())
        except Failure:
            await self._leave_table()
            raise
        self._live = True

    def _times_so_far(self) -> list[float]:
        """A move that was made while the game was not live took no time."""
        return self._times_ms + [0.0] * (len(self.snapshot.told) - len(self._times_ms))

    async def _leave_table(self) -> None:
        if self._session:
            self._session.on_event = None
        self._session, self._live = None, False
        if self.snapshot.running_since is not None:
            self._show(self.snapshot._replace(running_since=None))
        await self._places.give_back(self)

    def _hear(self, event: dict[str, Any]) -> None:
        assert self._session
        self.last_move_at = now = trio.current_time()
        plain_bot = self.snapshot.plain_bot or self._session.has_plain_bot()
        self._show(self.snapshot.after(event, now)._replace(plain_bot=plain_bot))
        if event["event"] == "end":
            self._nursery.start_soon(self._finish, self._session)

    async def _finish(self, session: Session) -> None:
        async with self._busy:
            ended = self.snapshot._replace(closed=True)
            assert ended.game.outcome
            try:
                if ended.game.outcome.reason != "aborted" and not ended.bot_failed(self.setup):
                    record = self._record(await session.execute("record"))
                    ended = ended._replace(record_id=await session.publish(record))
            except (Failure, RefereeError):
                ended = ended._replace(notice="This game could not be stored.")
            await self._leave_table()
            self._show(ended)

    def _record(self, fields: dict[str, Any]) -> Record:
        """The daemon's record, under the players' names."""
        snapshot, setup = self.snapshot, self.setup
        assert snapshot.game.outcome
        other = setup.bot or FRIEND
        names: dict[str, str] = {seat: HOST if seat == setup.host_seat else other for seat in SEATS}
        colours = {colour: names[snapshot.seat_of(colour)] for colour in ("black", "white")}
        versions = fields.get("versions", {})
        known = {
            "started": self._started,
            "versions": {name: versions[name] for name in names.values() if name in versions},
            "winner": colours.get(snapshot.game.outcome.winner or ""),
            "times_ms": fields.get("times_ms") or self._times_so_far(),
        }
        return msgspec.convert({**fields, **known, **names, **colours}, Record)

    def _check_open(self) -> None:
        if self.snapshot.is_over:
            raise Failure("not allowed", "this game is closed")
        if self.snapshot.inviting:
            raise Failure("not allowed", "your friend has not joined yet")

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.version += 1
        self._changed.set()
        self._changed = trio.Event()

"""Games between a person and a bot. Each is a client of the daemon, under a client's limits."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Any, Protocol

import trio
from msgspec.structs import replace

from touchline.errors import RefereeError
from touchline.games import Game, opponent
from touchline.store.record import Record
from touchline_protocol import Failure

MOST_GAMES = 32
IDLE_SECONDS = 600
GUEST = "(guest)"  # no bot can have this name

_KEPT_TABLES = 128  # with those that are closed, whose last position can still be seen


class Session(Protocol):
    """One connection to the daemon."""

    @property
    def game(self) -> Game:
        """The game at the table `main`, to be read only."""

    async def execute(self, command: str, *args: str) -> Any:
        """Run a command as a TCP client would. Raises Failure."""

    def new_game_id(self) -> int:
        """An id that no other game in the daemon has."""


Connect = Callable[[], AbstractAsyncContextManager[Session]]
Archive = Callable[[Record], Awaitable[None]]


class Table:
    """One person's game. `game` is a snapshot, which is replaced and never changed."""

    def __init__(self, session: Session, bot: str, person_first: bool) -> None:
        self.bot = bot
        self.first, self.second = (GUEST, bot) if person_first else (bot, GUEST)
        self.game = session.game.copy()
        self.version = 1
        self.closed = False
        self.notice = ""
        self.record_id: int | None = None
        self._started = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._session = session
        self._changed = trio.Event()
        self._moving = trio.Lock()
        self._scope = trio.CancelScope()

    @property
    def person(self) -> str:
        """The person's colour; `first` or `second` until sides are chosen."""
        first = self.game.first or "first"
        return first if self.first == GUEST else opponent(first)

    @property
    def waiting(self) -> bool:
        """Whether the next change will come without the person doing anything."""
        return not self.closed and self.game.to_move != self.person

    async def play(self, move: str) -> None:
        """Put the person's move to the referee. Raises Failure."""
        async with self._moving:
            if self.closed:
                raise Failure("not allowed", "this game is closed")
            if self.waiting:
                raise Failure("not allowed", "it is not your turn")
            with trio.CancelScope(shield=True):  # a move that is made must also be shown
                await self._session.execute("play", self.person, move)
            self._publish()

    async def wait_past(self, version: int) -> None:
        while self.version == version:
            await self._changed.wait()

    def leave(self) -> None:
        self._scope.cancel()

    async def run(self, archive: Archive) -> None:
        """Have the bot move in its turns, until the game is over or the person is gone."""
        try:
            with self._scope:
                await self._alternate()
                await self._store(archive)
        except trio.TooSlowError:
            self.notice = f"This game was closed after {IDLE_SECONDS // 60} minutes with no move."
        except Failure as failure:
            self.notice = f"This game cannot go on ({failure})."
        except RefereeError:
            self.notice = "This game could not be stored."
        finally:
            self.closed = True
            self._publish()

    async def _alternate(self) -> None:
        while who := self.game.to_move:
            if who == self.person:
                with trio.fail_after(IDLE_SECONDS):
                    await self.wait_past(self.version)
            else:
                await self._session.execute("genmove", who)
                self._publish()

    async def _store(self, archive: Archive) -> None:
        assert self.game.outcome
        names = {self.person: GUEST, opponent(self.person): self.bot}
        record = replace(
            Record(**await self._session.execute("record")),
            id=self._session.new_game_id(),
            started=self._started,
            first=self.first,
            second=self.second,
            black=names["black"],
            white=names["white"],
            winner=names.get(self.game.outcome.winner or ""),
            times_ms=[0.0] * len(self.game.history),
        )
        await archive(record)
        self.record_id = record.id

    def _publish(self) -> None:
        self.game = self._session.game.copy()
        self.version += 1
        self._changed.set()
        self._changed = trio.Event()


class Tables:
    """People's games, each under a secret token."""

    def __init__(self, connect: Connect, archive: Archive, nursery: trio.Nursery) -> None:
        self._connect = connect
        self._archive = archive
        self._nursery = nursery
        self._tables: dict[str, Table] = {}
        self._open = 0

    def get(self, token: str) -> Table | None:
        return self._tables.get(token)

    async def roster(self) -> list[str]:
        async with self._connect() as session:
            return list(await session.execute("bots"))

    async def open(self, game: Sequence[str], bot: str, person_first: bool) -> str:
        """Start a game, given as its name and options, and return its token. Raises Failure."""
        if self._open >= MOST_GAMES:
            raise Failure("too large", f"people are playing {MOST_GAMES} games already")
        token = secrets.token_urlsafe(16)
        self._tables[token] = await self._nursery.start(self._host, game, bot, person_first)
        if len(self._tables) > _KEPT_TABLES:
            del self._tables[next(old for old, table in self._tables.items() if table.closed)]
        return token

    async def _host(
        self, game: Sequence[str], bot: str, person_first: bool, task_status: trio.TaskStatus[Table]
    ) -> None:
        self._open += 1
        try:
            async with self._connect() as session:
                await session.execute("game", *game)
                table = Table(session, bot, person_first)
                await session.execute("seat", opponent(table.person), bot)
                task_status.started(table)
                await table.run(self._archive)
        finally:
            self._open -= 1

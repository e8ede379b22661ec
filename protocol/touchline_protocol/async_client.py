"""A client for programs that embed the referee under asyncio or trio."""

from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Self

from .client import LARGEST_REPLY, OWN_REFEREE
from .messages import Argument, Event, Failure, ProtocolError, Reply
from .packed import PackedAsker

# The name AsyncClient can be imported without the `async` extra; only opening one needs it.
with suppress(ModuleNotFoundError):
    import anyio
    from anyio.abc import ByteStream, Process
    from anyio.streams.stapled import StapledByteStream

    _LOST = (anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

_SHORTEST_WAIT = 0.001  # With a timeout of 0, anyio would not even look at what has arrived.


class Opening(Coroutine[Any, Any, "AsyncClient"]):
    """A client on its way: a coroutine that can also head an `async with` block."""

    def __init__(self, begin: Callable[[], Coroutine[Any, Any, "AsyncClient"]]) -> None:
        if not find_spec("anyio"):
            advice = 'install the `async` extra: pip install ".[async]"'
            raise ModuleNotFoundError(f"AsyncClient needs anyio; {advice}", name="anyio")
        self._opening = begin()

    def __await__(self) -> Generator[Any, None, "AsyncClient"]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._opening.throw(*exception)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> "AsyncClient":
        self._client = await self
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


class AsyncClient:
    """One connection to a referee, with the calls of `Client` as coroutines.

    Any number of tasks may share it. It runs no task of its own: whichever task is waiting reads
    for all the others.
    """

    def __init__(
        self, stream: "ByteStream", process: "Process | None" = None, timeout: float | None = None
    ) -> None:
        self._stream = stream
        self._process = process
        self._timeout = timeout
        self._events: deque[Event] = deque()
        self._asker = PackedAsker(LARGEST_REPLY, self._events.append)
        self._unanswered: deque[list[Reply]] = deque()  # For each request, a place for its reply.
        self._sending = anyio.Lock()
        self._read_done: anyio.Event | None = None  # Only while a task is reading.
        self._closed = False
        self._lost: str | None = None  # Why, if the connection ended before `close`.

    @classmethod
    def spawn(cls, command: Sequence[str] | None = None) -> Opening:
        """Start a referee of your own: by default, `touchline serve` from this installation."""

        async def start() -> AsyncClient:
            process = await anyio.open_process(command or OWN_REFEREE, stderr=None)
            assert process.stdin and process.stdout
            return cls(StapledByteStream(process.stdin, process.stdout), process)

        return Opening(start)

    @classmethod
    def connect(cls, host: str, port: int, *, timeout: float | None = None) -> Opening:
        """Connect to `touchline serve --listen`, and wait at most `timeout` seconds a reply."""

        async def call() -> AsyncClient:
            with anyio.fail_after(timeout):
                return cls(await anyio.connect_tcp(host, port), timeout=timeout)

        return Opening(call)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Hang up, and stop the referee if this client started it."""
        if self._closed:
            return
        self._closed = True
        with anyio.CancelScope(shield=True), suppress(*_LOST):
            if self._process:
                with suppress(ProcessLookupError):
                    self._process.terminate()  # It may be busy with a request that was abandoned.
            await (self._process or self._stream).aclose()

    async def call(self, command: str, *args: Argument) -> Any:
        """Run any command, and return its typed result. If this is cancelled, it may still run."""
        replies: list[Reply] = []
        with anyio.move_on_after(self._timeout):
            await self._send((command, *args), replies)
            await self._read_until(lambda: replies)
        if not replies:
            raise await self._lose("the connection failed: timed out")
        ok, value = replies[0]
        if not ok:
            raise Failure.parse(value)
        return value

    async def next_event(self, timeout: float | None = None) -> Event | None:
        """The oldest unread event of whatever is watched, or None if none comes in time."""
        with anyio.move_on_after(None if timeout is None else max(timeout, _SHORTEST_WAIT)):
            await self._read_until(lambda: self._events)
        return self._events.popleft() if self._events else None

    async def events(self) -> AsyncIterator[Event]:
        """Every event, until `close`. Raises ProtocolError if the connection is lost."""
        try:
            while event := await self.next_event():
                yield event
        except ProtocolError:
            if self._lost:
                raise

    async def _send(self, call: tuple[Argument, ...], replies: list[Reply]) -> None:
        async with self._sending:
            self._check_open()
            request = self._asker.ask([call])
            self._unanswered.append(replies)
            try:
                await self._stream.send(request)
            except _LOST:
                pass  # If it hung up on the request, it said why first.
            except BaseException:
                await self._lose("a request was cancelled while it was being written")
                raise

    async def _read_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._check_open()
            if self._read_done:
                await self._read_done.wait()
                continue
            done = self._read_done = anyio.Event()
            try:
                await self._read()
            finally:
                self._read_done = None
                done.set()

    async def _read(self) -> None:
        try:
            replies = self._asker.read(await self._stream.receive())
        except _LOST:
            raise await self._lose("the referee closed the connection") from None
        except ProtocolError as error:
            raise await self._lose(str(error)) from None
        for reply in replies:
            if not self._unanswered:
                raise await self._lose(f"the referee said, unasked: {reply.value}")
            self._unanswered.popleft().append(reply)

    def _check_open(self) -> None:
        if self._closed:
            raise ProtocolError(self._lost or "the connection is closed")

    async def _lose(self, cause: str) -> ProtocolError:
        if not self._closed:
            self._lost = cause
            await self.close()
        return ProtocolError(self._lost or "the connection is closed")

    async def new_game(self, name: str, **options: int | str) -> None:
        """Start a game; options that are not named take their defaults."""
        await self.call("game", name, *(f"{key}={value}" for key, value in options.items()))

    async def play(self, who: str, move: str) -> None:
        await self.call("play", who, move)

    async def is_legal(self, who: str, move: str) -> bool:
        return bool(await self.call("is_legal", who, move))

    async def undo(self) -> None:
        await self.call("undo")

    async def seat(self, who: str, bot: str) -> None:
        """Choose the roster bot that `genmove` asks for this player."""
        await self.call("seat", who, bot)

    async def genmove(self, who: str) -> str:
        """Have the seated bot move, and return the move."""
        return str(await self.call("genmove", who))

    async def legal_moves(self) -> list[str]:
        return list(await self.call("legal_moves"))

    async def state(self) -> dict[str, Any]:
        return dict(await self.call("state"))

    async def showboard(self) -> str:
        return str(await self.call("showboard"))

    async def final_score(self) -> str:
        return str(await self.call("final_score"))

    async def record(self) -> dict[str, Any]:
        return dict(await self.call("record"))

    async def load(self, record: Mapping[str, Any]) -> None:
        await self.call("load", dict(record))

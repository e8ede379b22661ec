"""Server-sent events. A viewer fetches what is new whenever it is ready for more.

Nothing is pushed to a viewer and nothing is queued for one, so a slow viewer delays nobody.
"""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple, Self

import msgspec
import trio
from markupsafe import Markup
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from .event_stream import EventStream

MOST_VIEWERS = 400

_FRAME_SECONDS = 0.2  # between one viewer's frames
_EVENTS_SECONDS = 0.05  # between looks at a quiet stream of events
_TURN_SECONDS = 0.004  # between any two viewers' turns
_HEARTBEAT_SECONDS = 10


class Panel(NamedTuple):
    """A part of a page that changes by itself, rendered once for all its viewers."""

    html: Markup
    json: bytes
    """The same, as a JSON string."""
    made: float
    final: bool
    """Whether it will never change again."""

    @classmethod
    def draw(cls, render: Callable[[], str], final: bool) -> Self:
        made, html = time.monotonic(), render()
        return cls(Markup(html), msgspec.json.encode(html), made, final)


Sources = Mapping[str, Callable[[], Awaitable[Panel]]]
"""For each slot of a page, how to get the panel that fills it."""


class Audience:
    """Everybody who follows the site live. It caps their number, and serves them in turns."""

    def __init__(self) -> None:
        self.viewers = 0
        self._turnstile = trio.Lock()
        self._left = trio.Event()

    def panels(self, sources: Sources) -> Response:
        """A feed of the newest panels, which ends with the event `end` once all are final."""
        return _Feed(partial(self._attend, partial(self._send_panels, sources)))

    def events(self, stream: EventStream, is_over: Callable[[], bool]) -> Response:
        """A feed of every event from now on."""
        return _Feed(partial(self._attend, partial(self._send_events, stream, is_over)))

    async def wait_until_gone(self) -> None:
        while self.viewers:
            await self._left.wait()

    async def _attend(
        self,
        show: Callable[["_Viewer"], Awaitable[None]],
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        if self.viewers >= MOST_VIEWERS:
            refusal = PlainTextResponse(f"There are {MOST_VIEWERS} viewers already.\n", 503)
            return await refusal(scope, receive, send)
        viewer = _Viewer(send)
        self.viewers += 1
        try:
            async with trio.open_nursery() as nursery:
                if scope["method"] == "HEAD":
                    await viewer.greet()
                else:
                    nursery.start_soon(_cancel_on_disconnect, receive, nursery.cancel_scope)
                    await show(viewer)
                await send({"type": "http.response.body"})
                nursery.cancel_scope.cancel()
        finally:
            self.viewers -= 1
            self._left.set()
            self._left = trio.Event()

    async def _send_panels(self, sources: Sources, viewer: "_Viewer") -> None:
        shown: dict[str, Panel] = {}
        await viewer.greet()
        while True:
            await self._wait_for_turn()
            events = []
            for slot, source in sources.items():
                if (panel := await source()) is not shown.get(slot):
                    shown[slot] = panel
                    events.append(_event(slot, panel))
            await viewer.send(b"".join(events))
            if all(panel.final for panel in shown.values()):
                return await viewer.send(b"event: end\ndata:\n\n")
            await trio.sleep(_FRAME_SECONDS)

    async def _send_events(
        self, stream: EventStream, is_over: Callable[[], bool], viewer: "_Viewer"
    ) -> None:
        with stream.reading() as position:
            await viewer.greet()
            while position < stream.end or not is_over():
                if position == stream.end:
                    await trio.sleep(_EVENTS_SECONDS)
                await self._wait_for_turn()
                if (events := stream.read(position)) is None:
                    await viewer.send(b": this reader fell too far behind\n\n")
                    return
                position += len(events)
                await viewer.send(events)

    async def _wait_for_turn(self) -> None:
        # Viewers go one by one, or a crowd of them would hold up the loop all at once.
        async with self._turnstile:
            await trio.sleep(_TURN_SECONDS)


class _Viewer:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._last_sent = trio.current_time()

    async def greet(self) -> None:
        headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
        await self._send({"type": "http.response.start", "status": 200, "headers": headers})

    async def send(self, events: bytes) -> None:
        """With no events, send a heartbeat if one is due."""
        if events or trio.current_time() > self._last_sent + _HEARTBEAT_SECONDS:
            body = events or b":\n\n"
            await self._send({"type": "http.response.body", "body": body, "more_body": True})
            self._last_sent = trio.current_time()


async def _cancel_on_disconnect(receive: Receive, scope: trio.CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()


def _event(slot: str, panel: Panel) -> bytes:
    age = time.monotonic() - panel.made
    return b'data: {"slot":"%b","age":%.3f,"html":%b}\n\n' % (slot.encode(), age, panel.json)


class _Feed(Response):
    """`StreamingResponse` would leave a suspended generator behind each viewer that goes away."""

    def __init__(self, attend: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        super().__init__()
        self._attend = attend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._attend(scope, receive, send)

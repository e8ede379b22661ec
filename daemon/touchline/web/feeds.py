"""Server-sent events. A viewer fetches the newest panels whenever it is ready for more.

Nothing is pushed and nothing is queued, so a slow viewer just sees fewer frames.
"""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

import trio
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from .panels import Panel

MOST_VIEWERS = 400

Sources = Mapping[str, Callable[[], Awaitable[Panel]]]
"""For each slot of a page, how to get the panel that fills it."""

_FRAME_SECONDS = 0.2  # between one viewer's frames
_TURN_SECONDS = 0.004  # between any two viewers' frames
_HEARTBEAT_SECONDS = 10


class Audience:
    def __init__(self) -> None:
        self._viewers = 0
        self._turnstile = trio.Lock()

    def feed(self, sources: Sources) -> Response:
        return _Feed(partial(self._attend, sources))

    async def _attend(self, sources: Sources, scope: Scope, receive: Receive, send: Send) -> None:
        if self._viewers >= MOST_VIEWERS:
            refusal = PlainTextResponse(f"There are {MOST_VIEWERS} viewers already.\n", 503)
            return await refusal(scope, receive, send)
        self._viewers += 1
        try:
            headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            if scope["method"] == "HEAD":
                return await send({"type": "http.response.body"})
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._show, sources, send)
                while (await receive())["type"] != "http.disconnect":
                    pass
                nursery.cancel_scope.cancel()
        finally:
            self._viewers -= 1

    async def _show(self, sources: Sources, send: Send) -> None:
        shown: dict[str, Panel] = {}
        last_sent = trio.current_time()
        while True:
            # Viewers go one by one, or a crowd of them would hold up the loop all at once.
            async with self._turnstile:
                await trio.sleep(_TURN_SECONDS)
            events = []
            for slot, source in sources.items():
                if (panel := await source()) is not shown.get(slot):
                    shown[slot] = panel
                    events.append(_event(slot, panel))
            if events or trio.current_time() > last_sent + _HEARTBEAT_SECONDS:
                body = b"".join(events) or b":\n\n"
                await send({"type": "http.response.body", "body": body, "more_body": True})
                last_sent = trio.current_time()
            await trio.sleep(_FRAME_SECONDS)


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

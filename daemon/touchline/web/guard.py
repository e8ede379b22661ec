"""Which requests are answered at all, and the headers of every answer."""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # `no-referrer` would blank our own forms' Origin
    (b"cache-control", b"no-cache"),
]


class Guard:
    """Keeps other sites out of a visitor's browser: by Host if they rebind a name, else Origin."""

    def __init__(self, app: ASGIApp, bound: str, hosts: Iterable[str]) -> None:
        self._app = app
        self._names = {"localhost", *(host.lower() for host in hosts)}
        self._public = not ip_address(bound).is_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif refusal := self._refusal(scope["method"], Headers(scope=scope)):
            await PlainTextResponse(f"{refusal}\n", 403)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._allows(host):
            return "This page is not served under that host name. --web-host NAME allows one."
        if origin is None:
            return None if method in ("GET", "HEAD") else "This request needs an Origin header."
        if origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "This request comes from another site."
        return None

    def _allows(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        try:
            return name in self._names or ip_address(name).is_loopback or self._public
        except ValueError:
            return False

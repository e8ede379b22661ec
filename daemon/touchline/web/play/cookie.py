"""The games that a browser has sat at, so that the lobby can lead back to them."""

import re

from starlette.requests import Request
from starlette.responses import Response

from .tickets import Ticket, Tickets

_NAME = "touchline-games"
_MOST = 40
_LIFETIME = 90 * 24 * 3600


def recall(request: Request, tickets: Tickets) -> list[Ticket]:
    """The visitor's seats, the latest first."""
    return [ticket for token in _tokens(request) if (ticket := tickets.find(token))]


def remember(request: Request, response: Response, ticket: Ticket, tickets: Tickets) -> None:
    def is_over(token: str) -> bool:
        found = tickets.find(token)
        return not found or found.game.snapshot.closed

    # Unknown tokens stay while there is room: daemons on one host share the cookie.
    earlier = sorted((token for token in _tokens(request) if token != ticket.token), key=is_over)
    value = ".".join([ticket.token, *earlier][:_MOST])
    response.set_cookie(_NAME, value, _LIFETIME, path="/play", httponly=True, samesite="lax")


def _tokens(request: Request) -> list[str]:
    return re.findall("[A-Za-z0-9_-]{22}", request.cookies.get(_NAME, ""))[:_MOST]

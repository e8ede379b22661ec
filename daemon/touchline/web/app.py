"""The routes, put together."""

from pathlib import Path

import trio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from touchline.errors import RefereeError
from touchline.games import GameError
from touchline_protocol import Failure

from . import rules
from .game_pages import GamePages
from .league_pages import LeaguePages
from .page_context import PageContext
from .play.routes import play_routes
from .site import Site


def build_app(site: Site, nursery: trio.Nursery) -> Starlette:
    """The application. People's games run in `nursery`."""
    desk = PageContext(site)
    routes: list[BaseRoute] = [
        *LeaguePages(desk).routes(),
        *GamePages(desk).routes(),
        *rules.routes(desk),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    if site.connect:
        routes += play_routes(desk, nursery)

    async def refuse(request: Request, error: Exception) -> Response:
        """Say why: as a page to a browser that wants one, and otherwise as text."""
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, error.headers
        elif isinstance(error, RefereeError):  # its message names the database's file
            status, message, headers = 500, "The stored games cannot be read.", None
        else:
            message, headers = str(error), None
            status = 503 if message.startswith("too large") else 400
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(message, status, headers)
        page = await desk.render("refusal.html", status=status, message=message)
        return HTMLResponse(page, status, headers)

    refusals = dict.fromkeys((HTTPException, GameError, Failure, RefereeError), refuse)
    return Starlette(routes=routes, exception_handlers=refusals)

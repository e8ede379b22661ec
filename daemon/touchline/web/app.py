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
from .api import Api
from .game_pages import GamePages
from .league_pages import LeaguePages
from .page_context import PageContext
from .play.routes import play_routes
from .site import Site


def build_app(site: Site, nursery: trio.Nursery) -> Starlette:
    """The application. People's games run in `nursery`."""
    context = PageContext(site)
    routes: list[BaseRoute] = [
        *LeaguePages(context).routes(),
        *GamePages(context).routes(),
        *Api(context).routes(),
        *rules.routes(context),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    if site.connect:
        routes += play_routes(context, nursery)

    async def refuse(request: Request, error: Exception) -> Response:
        """Say why: as a page to a browser that wants one, and otherwise as text."""
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, error.headers
        elif isinstance(error, RefereeError):  # its message names the database's file
            status, message, headers = 500, "The stored games cannot be read.", None
        else:
            message, headers = str(error), None
            status = 503 if isinstance(error, Failure) and error.phrase == "too large" else 400
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(message, status, headers)
        page = await context.render("refusal.html", status=status, message=message)
        return HTMLResponse(page, status, headers)

    refusals = dict.fromkeys((HTTPException, GameError, Failure, RefereeError), refuse)
    return Starlette(routes=routes, exception_handlers=refusals)

"""Reading requests and answering them: what all the routes share."""

import re
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse

from touchline.games.errors import quote

from .panels import Panels
from .render import Page, render
from .site import Site
from .throttle import Lane

_LONGEST_FORM = 4096


class PageContext:
    """The site, and the means to show it."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.lane = Lane(share=0.25)
        self.panels = Panels(site)

    async def render(self, template: str, /, **values: Any) -> str:
        return await self.lane.run(partial(render, template, site=self.site, **values))

    async def page(self, template: str, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(await self.render(template, **values))

    async def show(self, page: Page) -> HTMLResponse:
        return await self.page(page.template, **page.values)


def number(request: Request, key: str) -> int | None:
    """A whole number from the path or the query, which fits in SQLite."""
    text = request.path_params.get(key) or request.query_params.get(key)
    if not text:
        return None
    if not re.fullmatch("[0-9]{1,18}", text):
        raise HTTPException(400, f"{key} must be a whole number, not {quote(text)}.")
    return int(text)


async def form(request: Request) -> dict[str, str]:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LONGEST_FORM:
                raise HTTPException(413, f"A form can hold {_LONGEST_FORM} bytes.")
    except ClientDisconnect:
        raise HTTPException(400, "The form was cut short.") from None
    return dict(parse_qsl(body.decode(errors="replace")))

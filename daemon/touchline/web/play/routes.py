"""The routes for playing, put together."""

import trio
from starlette.routing import BaseRoute

from ..page_context import PageContext
from ..play_pages import PlayPages
from ..tables import Tables


def play_routes(context: PageContext, nursery: trio.Nursery) -> list[BaseRoute]:
    """People's games run in `nursery`."""
    site = context.site
    assert site.connect
    return [*PlayPages(context, Tables(site.connect, site.archive, nursery)).routes()]

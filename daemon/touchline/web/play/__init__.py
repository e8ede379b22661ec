"""Playing on the page: against a bot, or against another person by invitation."""

import trio
from starlette.routing import BaseRoute

from ..page_context import PageContext
from ..play_pages import PlayPages
from ..tables import Tables


def routes(context: PageContext, nursery: trio.Nursery) -> list[BaseRoute]:
    """People's games run in `nursery`."""
    site = context.site
    assert site.connect
    return [*PlayPages(context, Tables(site.connect, site.archive, nursery)).routes()]

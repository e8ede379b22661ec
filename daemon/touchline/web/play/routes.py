"""The routes for playing, put together."""

import trio
from starlette.routing import BaseRoute

from ..page_context import PageContext
from .lobby_pages import LobbyPages
from .table_pages import TablePages
from .tickets import Tickets


def play_routes(context: PageContext, nursery: trio.Nursery) -> list[BaseRoute]:
    """People's games run in `nursery`."""
    connect = context.site.connect
    assert connect
    tickets = Tickets(connect, nursery)
    return [*LobbyPages(context, connect, tickets).routes(), *TablePages(context, tickets).routes()]

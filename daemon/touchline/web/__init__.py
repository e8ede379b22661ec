"""The web page: standings, live games, replays, and games between a person and a bot."""

from .serving import serve_page
from .site import Site
from .tables import Session

__all__ = ["Session", "Site", "serve_page"]

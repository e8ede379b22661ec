"""The web page: standings, live games, replays, and games between a person and a bot."""

from .play.session import Session
from .serving import serve_page
from .site import Site

__all__ = ["Session", "Site", "serve_page"]

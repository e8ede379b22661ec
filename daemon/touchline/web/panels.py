"""The parts of pages that change by themselves, each rendered once for all its viewers."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from .feeds import Panel
from .live import LiveGame
from .pages import roster_panel, standings_panel
from .render import render
from .site import Site
from .throttle import Lane, Shared

_LISTED_BOTS = 200
_LISTED_GAMES = 100
_LISTED_MOVES = 500
_LINGER_SECONDS = 2  # how long the front page stays on a game that has ended


class Panels:
    """Draws a panel when a viewer asks for it and it has changed, within a share of a core."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._lane = Lane(share=0.15)
        self._standings = Shared[Panel](rest=1)
        self._roster = Shared[Panel](rest=1)
        self._playing = Shared[Panel](rest=1)
        self._featured = Shared[Panel](rest=0.2)
        self._stages = WeakKeyDictionary[LiveGame, Shared[Panel]]()
        self._followed: LiveGame | None = None

    async def standings(self) -> Panel:
        overview = await self._site.overview()

        def draw() -> str:
            return standings_panel(overview, _LISTED_BOTS).render(site=self._site)

        return await self._get(self._standings, overview, draw, overview.final)

    async def roster(self) -> Panel:
        overview = await self._site.overview()
        version = overview.report.status, overview.running
        return await self._get(self._roster, version, roster_panel(overview).render, overview.final)

    async def playing(self) -> Panel:
        """The list of games in progress."""
        site = self._site
        games, total = list(islice(site.live.values(), _LISTED_GAMES)), len(site.live)
        if site.finished or not site.hears_games:
            return await self._get(self._playing, None, str, site.finished)
        draw = partial(render, "playing.html", games=games, total=total)
        return await self._get(self._playing, site.events, draw, False)

    async def featured(self) -> Panel:
        """The board of the newest game, which is then followed to its end."""
        site, game = self._site, self._followed
        if not game or (game.now.outcome and time.monotonic() > game.now.since + _LINGER_SECONDS):
            game = self._followed = next(reversed(site.live.values()), None)
        if not game or site.finished:
            return await self._get(self._featured, None, str, site.finished)
        draw = partial(render, "featured.html", game=game, now=game.now)
        return await self._get(self._featured, game.now, draw, False)

    async def stage(self, game: LiveGame) -> Panel:
        """All of a live game's own page."""
        shared, now = self._stages.setdefault(game, Shared(rest=0.2)), game.now
        draw = partial(render, "stage.html", game=game, now=now, listed=_LISTED_MOVES)
        return await self._get(shared, now, draw, now.outcome is not None)

    async def _get(
        self, shared: Shared[Panel], version: object, draw: Callable[[], str], final: bool
    ) -> Panel:
        if self._site.finished:
            self._lane.stop_pacing()
        make = partial(self._lane.run, Panel.draw, draw, final)
        return await shared.get((version, final), make, latest=final)

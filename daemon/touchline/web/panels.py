"""The parts of pages that change by themselves, each rendered once for all its viewers."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from markupsafe import Markup

from .charts import interval_scale, sprt_plot
from .live import LiveGame
from .render import render
from .site import Site
from .throttle import Lane, Shared

_LISTED_GAMES = 100
_LINGER_SECONDS = 2  # how long the front page stays on a game that has ended


class Panel(NamedTuple):
    html: Markup
    json: bytes
    """The same, as a JSON string."""
    made: float


class Panels:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._lane = Lane(share=0.15)
        self._standings = Shared[Panel](rest=1)
        self._playing = Shared[Panel](rest=1)
        self._nothing = Shared[Panel](rest=0)
        self._boards = WeakKeyDictionary[LiveGame, Shared[Panel]]()
        self._featured: LiveGame | None = None

    async def standings(self) -> Panel:
        """The standings, the SPRT and the latest results."""
        site = self._site
        summary, trial = await site.summary(), site.trial()

        def draw() -> str:
            return render(
                "standings.html",
                site=site,
                summary=summary,
                scale=interval_scale(summary.standings.rows),
                trial=trial,
                plot=trial and sprt_plot(trial.path.copy()),
            )

        return await self._get(self._standings, (summary, trial and trial.pairs), draw)

    async def playing(self) -> Panel:
        """The list of games in progress."""
        games = list(islice(self._site.live.values(), _LISTED_GAMES))
        total = len(self._site.live)

        def draw() -> str:
            return render("playing.html", scenes=[game.scene() for game in games], total=total)

        return await self._get(self._playing, self._site.events, draw)

    async def board(self, game: LiveGame) -> Panel:
        """One game's board and clocks."""
        if game not in self._boards:
            self._boards[game] = Shared(rest=0.2)
        return await self._get(
            self._boards[game], game.now, lambda: render("scene.html", scene=game.scene())
        )

    async def featured(self) -> Panel:
        """The board of the newest game, which is then followed to its end."""
        now = self._featured and self._featured.now
        if not now or (now.outcome and time.monotonic() > now.since + _LINGER_SECONDS):
            self._featured = next(reversed(self._site.live.values()), None)
        if self._featured:
            return await self.board(self._featured)
        return await self._get(self._nothing, None, str)

    async def _get(self, shared: Shared[Panel], version: object, draw: Callable[[], str]) -> Panel:
        return await shared.get(version, partial(self._lane.run, _make, draw))


def _make(draw: Callable[[], str]) -> Panel:
    made, html = time.monotonic(), draw()
    return Panel(Markup(html), msgspec.json.encode(html), made)

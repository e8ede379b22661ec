"""The standings, the cross table, a bot, and lists of games."""

from functools import partial

import trio
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from touchline.games.errors import quote
from touchline.league.reports import words
from touchline.store.database import Result

from . import pages
from .feeds import Sources
from .page_context import PageContext, number
from .rating_history import RatingHistory
from .throttle import Lane, Shared

HISTORY_SECONDS = 5  # how long a bot's page waits for its rating over time


class LeaguePages:
    """The routes that show the league as a whole."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._site = context.site
        self._standings = Shared[str](rest=1)
        self._cross_table = Shared[str](rest=1)
        self._history = RatingHistory(context.site.store)
        self._history_lane = Lane(share=0.1)  # A long league's first fits hold up no other page.
        self._front: Sources = {
            "standings": context.panels.standings,
            "featured": context.panels.featured,
            "playing": context.panels.playing,
            "roster": context.panels.roster,
        }

    def routes(self) -> list[Route]:
        return [
            Route("/", self.front),
            Route("/events", self.events),
            Route("/standings", self.standings),
            Route("/cross-table", self.cross_table),
            Route("/bot", self.bot),
            Route("/games", self.games),
        ]

    async def front(self, request: Request) -> Response:
        panels = {slot: (await source()).html for slot, source in self._front.items()}
        report = (await self._site.overview()).report
        title = report.description.title or self._site.title
        return await self._context.page(
            "front.html", title=title, terms=words.terms(report), live=True, panels=panels
        )

    async def events(self, request: Request) -> Response:
        if request.method == "HEAD" and self._site.finished:
            return Response(status_code=204)  # A page that has seen the end asks for another run.
        return self._site.audience.panels(self._front)

    async def standings(self, request: Request) -> Response:
        """Every row, where the front page has only the best."""
        overview, context = await self._site.overview(), self._context

        async def draw() -> str:
            panel = await context.lane.run(pages.standings_panel, overview)
            panels = {"standings": Markup(await context.render(panel.template, **panel.values))}
            return await context.render(
                "front.html", title="All standings", terms="", live=False, panels=panels
            )

        return HTMLResponse(await self._standings.get(overview, draw))

    async def cross_table(self, request: Request) -> Response:
        overview = await self._site.overview()
        page = pages.cross_table_page(overview.report)
        draw = partial(self._context.render, page.template, **page.values)
        return HTMLResponse(await self._cross_table.get(overview, draw, latest=overview.final))

    async def bot(self, request: Request) -> Response:
        name = request.query_params.get("name", "")
        report = (await self._site.overview()).report
        row = next((row for row in (*report.rows, *report.removed) if row.name == name), None)
        if row is None:
            raise HTTPException(404, f"No bot called {quote(name)} is in the standings.")
        ratings = None
        with trio.move_on_after(HISTORY_SECONDS):  # The fits go on, and are kept for next time.
            histories = await self._history_lane.run(self._history.of, report, [row])
            ratings = histories.get(row.entry, [])
        results = await self._results(name, False, None, pages.GAMES_OF_A_BOT)
        forfeits = await self._results(name, True, None, pages.GAMES_OF_A_BOT)
        page = await self._context.lane.run(pages.bot_page, report, row, ratings, results, forfeits)
        return await self._context.show(page)

    async def games(self, request: Request) -> Response:
        bot = request.query_params.get("bot") or None
        forfeits, before = "forfeits" in request.query_params, number(request, "before")
        results = await self._results(bot, forfeits, before, pages.GAMES_ON_A_PAGE + 1)
        page = pages.games_page(
            (await self._site.overview()).report,
            results[: pages.GAMES_ON_A_PAGE],
            bot=bot,
            forfeits=forfeits,
            before=before,
            more=len(results) > pages.GAMES_ON_A_PAGE,
        )
        return await self._context.show(page)

    async def _results(
        self, bot: str | None, forfeits: bool, before: int | None, limit: int
    ) -> list[Result]:
        read = partial(self._site.store.results, bot, forfeits=forfeits, before=before, limit=limit)
        return await self._context.lane.run(read)

"""The standings, the cross table, a bot, and lists of games."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from touchline.games.errors import quote
from touchline.store.database import Result

from .charts import rating_plot
from .feeds import Sources
from .page_context import PageContext, number
from .standings_cache import Rating
from .throttle import Shared

_GAMES_ON_A_PAGE = 50
_GAMES_OF_A_BOT = 10
_BOTS_IN_CROSS_TABLE = 100


class LeaguePages:
    def __init__(self, desk: PageContext) -> None:
        self._desk = desk
        self._site = desk.site
        self._cross_table = Shared[str](rest=1)
        self._front: Sources = {
            "standings": desk.panels.standings,
            "featured": desk.panels.featured,
            "playing": desk.panels.playing,
        }

    def routes(self) -> list[Route]:
        return [
            Route("/", self.front),
            Route("/events", self.events),
            Route("/cross-table", self.cross_table),
            Route("/bot", self.bot),  # `/bots/..` would lose a bot that is called `..`
            Route("/games", self.games),
        ]

    async def front(self, request: Request) -> Response:
        panels = {slot: await source() for slot, source in self._front.items()}
        return await self._desk.page("front.html", **panels)

    async def events(self, request: Request) -> Response:
        return self._desk.audience.feed(self._front)

    async def cross_table(self, request: Request) -> Response:
        summary = await self._site.summary()
        rows = summary.standings.rows[:_BOTS_IN_CROSS_TABLE]
        draw = partial(self._desk.render, "cross_table.html", summary=summary, rows=rows)
        return HTMLResponse(await self._cross_table.get(summary, draw))

    async def bot(self, request: Request) -> Response:
        name = request.query_params.get("name", "")
        standings = (await self._site.summary()).standings
        row = next((row for row in standings.rows if row.name == name), None)
        if row is None:
            raise HTTPException(404, f"No bot called {quote(name)} is in the standings.")
        plot = None
        if self._site.rated and row.elo is not None and row.elo_err95 is not None:
            past = [
                old for old in await self._site.history(name, row.games) if old.games < row.games
            ]
            plot = rating_plot([*past, Rating(row.games, row.elo, row.elo_err95)])
        return await self._desk.page(
            "bot.html",
            row=row,
            standings=standings,
            plot=plot,
            results=await self._results(name, False, None, _GAMES_OF_A_BOT),
            forfeits=await self._results(name, True, None, _GAMES_OF_A_BOT),
        )

    async def games(self, request: Request) -> Response:
        bot = request.query_params.get("bot") or None
        forfeits, before = "forfeits" in request.query_params, number(request, "before")
        results = await self._results(bot, forfeits, before, _GAMES_ON_A_PAGE + 1)
        return await self._desk.page(
            "games.html",
            bot=bot,
            forfeits=forfeits,
            before=before,
            results=results[:_GAMES_ON_A_PAGE],
            more=len(results) > _GAMES_ON_A_PAGE,
        )

    async def _results(
        self, bot: str | None, forfeits: bool, before: int | None, limit: int
    ) -> list[Result]:
        read = partial(self._site.store.results, bot, forfeits=forfeits, before=before, limit=limit)
        return await self._desk.lane.run(read)

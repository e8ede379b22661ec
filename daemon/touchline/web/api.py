"""The routes for programs: JSON, the games' events, and what a monitor asks for."""

from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from touchline.errors import TouchlineError
from touchline.store.database import Result

from . import metrics
from .overview import Overview
from .page_context import PageContext, number
from .throttle import Shared

GAMES_IN_AN_ANSWER = 100
MOST_GAMES_IN_AN_ANSWER = 1000

_HEALTH_SECONDS = 3  # how long the store may take to show that it works

_RESULT_KEYS = ("id", "round", "pair", "started", "black", "white", "result", "reason", "winner")


class Api:
    """Answers are made in the pages' threads, and shared by all who ask within a second."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._site = context.site
        self._metrics = Shared[bytes](rest=1)
        self._health = Shared[str | None](rest=1)
        self._probing = trio.CapacityLimiter(1)

    def routes(self) -> list[Route]:
        return [
            Route("/api/standings", self._of_the_league(_standings)),
            Route("/api/bots", self._of_the_league(_bots)),
            Route("/api/games", self.games),
            Route("/api/events", self.events),
            Route("/healthz", self.health),
            Route("/metrics", self.metrics),
        ]

    async def games(self, request: Request) -> Response:
        bot, before = request.query_params.get("bot") or None, number(request, "before")
        limit = number(request, "limit")
        if limit is not None and not 1 <= limit <= MOST_GAMES_IN_AN_ANSWER:
            raise HTTPException(400, f"limit must be from 1 to {MOST_GAMES_IN_AN_ANSWER}.")

        def read() -> bytes:
            self._site.store.generation()  # This notices a database that has just appeared.
            found = self._site.store.results(bot, before=before, limit=limit or GAMES_IN_AN_ANSWER)
            return msgspec.json.encode(list(map(_result, found)))

        return Response(await self._context.lane.run(read), media_type="application/json")

    async def events(self, request: Request) -> Response:
        return self._site.audience.events(self._site.stream, lambda: self._site.finished)

    async def health(self, request: Request) -> Response:
        trouble = self._site.trouble() or await self._health.get(trio.current_time(), self._probe)
        return PlainTextResponse(f"{trouble or 'ok'}\n", 503 if trouble else 200)

    async def metrics(self, request: Request) -> Response:
        overview, gauges = await self._site.overview(), metrics.Gauges.of(self._site)
        draw = partial(self._context.lane.run, metrics.exposition, overview, gauges)
        text = await self._metrics.get(trio.current_time(), draw)
        return Response(text, headers={"content-type": metrics.CONTENT_TYPE})

    def _of_the_league(
        self, rows: Callable[[Overview], object]
    ) -> Callable[[Request], Awaitable[Response]]:
        shared = Shared[bytes](rest=0)

        async def answer(request: Request) -> Response:
            overview = await self._site.overview()
            encode = partial(self._context.lane.run, lambda: msgspec.json.encode(rows(overview)))
            text = await shared.get(overview, encode, latest=True)
            return Response(text, media_type="application/json")

        return answer

    async def _probe(self) -> str | None:
        """What is wrong with the store. This waits in no lane, so busy pages cannot fail it."""
        store = self._site.store

        def touch() -> None:
            store.check()
            store.generation()
            store.last_serial()

        with trio.move_on_after(_HEALTH_SECONDS):
            try:
                await trio.to_thread.run_sync(touch, limiter=self._probing, abandon_on_cancel=True)
            except TouchlineError:  # Its message names the database's file.
                return "the database cannot be used"
            return None
        return "the database does not answer"


def _standings(overview: Overview) -> object:
    return [row.to_dict() for row in overview.report.rows]


def _bots(overview: Overview) -> object:
    return overview.report.status.public().to_dicts()


def _result(result: Result) -> dict[str, object]:
    versions = {result.black: result.black_version or "", result.white: result.white_version or ""}
    return {key: getattr(result, key) for key in _RESULT_KEYS} | {"versions": versions}

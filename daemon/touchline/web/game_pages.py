"""One game: live while it is on, and as a replay once it is stored."""

from functools import lru_cache, partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from touchline.games import Game

from .live import LiveGame
from .page_context import PageContext, number
from .pages import served_replay_page
from .replay import Replay
from .rules import book_url


class _Replaced(HTTPException):
    """A game that was watched never finished, and after a restart its id is another's."""

    def __init__(self, id: int) -> None:
        lost = f"The game that was being played as game {id} is gone: the referee was restarted"
        super().__init__(404, f"{lost}, or the game was void. Another game has that number now.")


class GamePages:
    """The routes under `/games/ID`. With `started=TIME`, they show no game but that one."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._site = context.site
        self._cached_replay = lru_cache(maxsize=16)(self._read)

    def routes(self) -> list[Route]:
        return [
            Route("/games/{id}", self.game),
            Route("/games/{id}/events", self.events),
            Route("/games/{id}/frame", self.frame),
            Route("/games/{id}/board", self.board),
            Route("/games/{id}/hint", self.hint),
            Route("/games/{id}/record", self.record),
        ]

    async def game(self, request: Request) -> Response:
        if live := self._live(request):
            stage = await self._context.panels.stage(live)
            return await self._context.page("watch.html", live=live, stage=stage)
        replay, move = await self._find(request)
        page = await self._context.lane.run(served_replay_page, replay, move)
        book = book_url(replay.record.game.split()[0])
        return await self._context.page(page.template, **page.values, book=book)

    async def events(self, request: Request) -> Response:
        if live := self._live(request):
            return self._site.audience.panels({"board": partial(self._context.panels.stage, live)})
        raise HTTPException(404, "That game is not in progress.")

    async def frame(self, request: Request) -> Response:
        replay, move = await self._find(request)
        return JSONResponse(await self._context.lane.run(replay.frame, move))

    async def board(self, request: Request) -> Response:
        game = await self._position(request)
        return PlainTextResponse(await self._context.lane.run(game.svg))

    async def hint(self, request: Request) -> Response:
        game = await self._position(request)
        place = request.query_params.get("at", "")
        return PlainTextResponse(await self._context.lane.run(game.hint, place))

    async def record(self, request: Request) -> Response:
        record = (await self._stored(request)).record
        headers = {"content-disposition": f'attachment; filename="game-{record.id}.json"'}
        line = await self._context.lane.run(record.to_json)
        return Response(f"{line}\n", headers=headers, media_type="application/json")

    async def _position(self, request: Request) -> Game:
        replay, move = await self._find(request)
        return await self._context.lane.run(replay.position, move)

    async def _find(self, request: Request) -> tuple[Replay, int]:
        """The game, and the move that is asked for; by default, the last."""
        move, live = number(request, "move"), self._live(request)
        replay = await (self._context.lane.run(live.replay) if live else self._stored(request))
        if move is not None and move > replay.length:
            raise HTTPException(404, f"Game {replay.record.id} ends at move {replay.length}.")
        return replay, replay.length if move is None else move

    def _live(self, request: Request) -> LiveGame | None:
        live = self._site.live.get(number(request, "id") or 0)
        return live if live and _is_meant(request, live.started) else None

    async def _stored(self, request: Request) -> Replay:
        id = number(request, "id") or 0
        replay = await self._context.lane.run(self._load, id)
        if replay and _is_meant(request, replay.record.started):
            return replay
        if "started" not in request.query_params:
            raise HTTPException(404, f"No game {id} is stored.")
        if replay or id in self._site.live:
            raise _Replaced(id)
        raise HTTPException(404, f"Game {id} was interrupted before its end, and is not stored.")

    def _load(self, id: int) -> Replay | None:
        try:
            return self._cached_replay(id, self._site.store.generation())
        except KeyError:
            return None

    def _read(self, id: int, generation: int) -> Replay:
        if record := self._site.store.get(id):
            return Replay(record)
        raise KeyError(id)  # `lru_cache` would remember a None, and the game may yet be stored.


def _is_meant(request: Request, started: str) -> bool:
    return request.query_params.get("started", started) == started

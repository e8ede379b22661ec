"""One game: live while it is on, and as a replay once it is stored."""

from functools import lru_cache, partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from touchline.games import Game, Outcome
from touchline.store.record import Record

from .live import LiveGame
from .page_context import PageContext, number
from .positions import Positions

_LISTED_MOVES = 5000  # a longer game's moves are listed in parts


class Replay:
    def __init__(self, record: Record) -> None:
        self.record = record.public()
        self._outcome = Outcome(record.result or "Void", record.reason or "aborted")
        self._reel = Positions(record.game, record.moves)

    def at(self, move: int | None) -> Game:
        """The position after this many moves; by default, the last one."""
        record = self.record
        if move is None or move == len(record.moves):
            return self._reel.at(len(record.moves), self._outcome)
        if move > len(record.moves):
            raise HTTPException(404, f"Game {record.id} ends at move {len(record.moves)}.")
        return self._reel.at(move)


class GamePages:
    def __init__(self, desk: PageContext) -> None:
        self._desk = desk
        self._load = lru_cache(maxsize=16)(self._read)

    def routes(self) -> list[Route]:
        return [
            Route("/games/{id}", self.game),
            Route("/games/{id}/events", self.events),
            Route("/games/{id}/board", self.board),
            Route("/games/{id}/hint", self.hint),
            Route("/games/{id}/record", self.record),
        ]

    async def game(self, request: Request) -> Response:
        if live := self._live(request):
            board = await self._desk.panels.board(live)
            return await self._desk.page("watch.html", id=live.id, board=board)
        replay = await self._replay(request)
        record = replay.record
        game = await self._desk.lane.run(replay.at, number(request, "move"))
        start = max(0, len(game.history) - 1) // _LISTED_MOVES * _LISTED_MOVES
        return await self._desk.page(
            "replay.html",
            record=record,
            game=game,
            listed=range(start, min(start + _LISTED_MOVES, len(record.moves))),
        )

    async def events(self, request: Request) -> Response:
        if live := self._live(request):
            return self._desk.audience.feed({"board": partial(self._desk.panels.board, live)})
        raise HTTPException(404, "That game is not in progress.")

    async def board(self, request: Request) -> Response:
        game = await self._position(request)
        return PlainTextResponse(await self._desk.lane.run(game.svg))

    async def hint(self, request: Request) -> Response:
        game = await self._position(request)
        place = request.query_params.get("at", "")
        return PlainTextResponse(await self._desk.lane.run(game.hint, place))

    async def record(self, request: Request) -> Response:
        record = (await self._replay(request)).record
        headers = {"content-disposition": f'attachment; filename="game-{record.id}.json"'}
        line = await self._desk.lane.run(record.to_json)
        return Response(f"{line}\n", headers=headers, media_type="application/json")

    async def _position(self, request: Request) -> Game:
        move = number(request, "move")
        if live := self._live(request):
            return await self._desk.lane.run(live.reel.at, live.now.moves if move is None else move)
        return await self._desk.lane.run((await self._replay(request)).at, move)

    def _live(self, request: Request) -> LiveGame | None:
        return self._desk.site.live.get(number(request, "id") or 0)

    async def _replay(self, request: Request) -> Replay:
        return await self._desk.lane.run(self._load, number(request, "id") or 0)

    def _read(self, id: int) -> Replay:
        if record := self._desk.site.store.get(id):
            return Replay(record)
        raise HTTPException(404, f"No game {id} is stored.")

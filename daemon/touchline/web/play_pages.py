"""A person's side of a game. Every ruling, a preview too, comes from the game's own rules."""

from functools import cache
from random import Random

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from touchline.games import DEFAULT_GAME, GAMES, Game, GameError, new_game

from .live import players
from .page_context import PageContext, form, number
from .render import render
from .tables import Table, Tables

_POLL_SECONDS = 20
_SAMPLE_MOVES = 36


class PlayPages:
    def __init__(self, desk: PageContext, tables: Tables) -> None:
        self._desk = desk
        self._tables = tables

    def routes(self) -> list[Route]:
        return [
            Route("/play", self.lobby),
            Route("/play", self.start, methods=["POST"]),
            Route("/play/{token}", self.table),
            Route("/play/{token}/view", self.view),
            Route("/play/{token}/check", self.check),
            Route("/play/{token}/board", self.board),
            Route("/play/{token}/hint", self.hint),
            Route("/play/{token}/move", self.move, methods=["POST"]),
            Route("/play/{token}/leave", self.leave, methods=["POST"]),
        ]

    async def lobby(self, request: Request) -> Response:
        names = sorted(GAMES, key=lambda name: name != DEFAULT_GAME)
        samples = [await self._desk.lane.run(_sample, name) for name in names]
        return await self._desk.page(
            "lobby.html", samples=samples, bots=await self._tables.roster()
        )

    async def start(self, request: Request) -> Response:
        fields = await form(request)
        name, bot = fields.pop("game", DEFAULT_GAME), fields.pop("bot", "")
        seat = fields.pop("seat", "first")
        if seat not in ("first", "second"):
            raise HTTPException(400, "seat must be first or second.")
        options = [f"{key}={value}" for key, value in fields.items()]
        token = await self._tables.open([name, *options], bot, person_first=seat == "first")
        return RedirectResponse(f"/play/{token}", 303)

    async def table(self, request: Request) -> Response:
        table = self._table(request)
        return await self._desk.page(
            "table.html",
            token=request.path_params["token"],
            game=table.game,
            bot=table.bot,
        )

    async def view(self, request: Request) -> Response:
        """The table as it stands, once it has changed from the version `after`."""
        table, after = self._table(request), number(request, "after")
        if after is not None:
            with trio.move_on_after(_POLL_SECONDS):
                await table.wait_past(after)
        return JSONResponse(await self._view(table))

    async def move(self, request: Request) -> Response:
        table = self._table(request)
        await table.play((await form(request)).get("move", "").strip())
        return JSONResponse(await self._view(table))

    async def leave(self, request: Request) -> Response:
        self._table(request).leave()
        return RedirectResponse("/play", 303)

    async def check(self, request: Request) -> Response:
        """Why the move `draft` would be refused; nothing if it would not."""
        try:
            await self._drafted(request)
        except GameError as refusal:
            return PlainTextResponse(str(refusal))
        return PlainTextResponse("")

    async def board(self, request: Request) -> Response:
        game = await self._drafted(request)
        return PlainTextResponse(await self._desk.lane.run(game.svg))

    async def hint(self, request: Request) -> Response:
        game, place = await self._drafted(request), request.query_params.get("at", "")
        return PlainTextResponse(await self._desk.lane.run(game.hint, place))

    def _table(self, request: Request) -> Table:
        if table := self._tables.get(request.path_params["token"]):
            return table
        raise HTTPException(404, "That game is closed.")

    async def _drafted(self, request: Request) -> Game:
        """The game as it would be after the person's move `draft`, if one is given."""
        table, draft = self._table(request), request.query_params.get("draft")
        return await self._desk.lane.run(_after, table.game, draft, table.person)

    async def _view(self, table: Table) -> dict[str, object]:
        game, version, waiting, closed = table.game, table.version, table.waiting, table.closed
        values = {
            "players": players(game, table.first, table.second),
            "person": table.person,
            "bot": table.bot,
            "waiting": waiting,
            "closed": closed,
            "notice": table.notice,
            "record_id": table.record_id,
        }

        def draw() -> dict[str, object]:
            # The controls try moves out, so they get a game of their own.
            return {"board": game.svg(), "panel": render("turn.html", game=game.copy(), **values)}

        mover = None if waiting or closed else table.person
        return {"version": version, "closed": closed, "mover": mover} | await self._desk.lane.run(
            draw
        )


def _after(game: Game, move: str | None, who: str) -> Game:
    game = game.copy()
    if move:
        game.play(move, who)
    return game


@cache
def _sample(name: str) -> Game:
    """A position to show what a game looks like."""
    game, chance = new_game(name), Random(1)
    while not game.outcome and game.turn < _SAMPLE_MOVES:
        game.play(chance.choice(game.legal_moves()))
    return game

"""A person at a table. Every ruling, a preview too, comes from the game's own rules."""

import secrets
from functools import partial

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from touchline.games import GameError

from ..page_context import PageContext, form, number
from ..rules import book_url
from . import cookie
from .hosted_game import HostedGame
from .snapshot import Seat
from .tickets import Ticket, Tickets
from .view import View

_POLL_SECONDS = 20


def find_ticket(request: Request, tickets: Tickets) -> Ticket:
    if ticket := tickets.find(request.path_params["token"]):
        return ticket
    raise HTTPException(404, "That game is closed. Games last only as long as the server runs.")


def find_player(request: Request, tickets: Tickets) -> tuple[HostedGame, Seat]:
    _, game, seat = find_ticket(request, tickets)
    if seat is None:
        raise HTTPException(403, "That address can only watch.")
    return game, seat


class TablePages:
    def __init__(self, context: PageContext, tickets: Tickets) -> None:
        self._context = context
        self._lane = context.lane
        self._tickets = tickets

    def routes(self) -> list[Route]:
        return [
            Route("/play/{token}", self.table),
            Route("/play/{token}/view", self.view),
            Route("/play/{token}/move", self.move, methods=["POST"]),
            Route("/play/{token}/resign", self.resign, methods=["POST"]),
            Route("/play/{token}/leave", self.leave, methods=["POST"]),
            Route("/play/{token}/check", self.check),
            Route("/play/{token}/refusal", self.refusal),
            Route("/play/{token}/board", self.board),
            Route("/play/{token}/draft", self.draft),
            Route("/play/{token}/hint", self.hint),
        ]

    async def table(self, request: Request) -> Response:
        ticket = find_ticket(request, self._tickets)
        game = ticket.game
        page = partial(
            self._context.page, view=View(ticket), book=book_url(game.snapshot.game.name)
        )
        if ticket.seat:
            response = await page("play/table.html", invitation=self._tickets.invitation(game))
            cookie.remember(request, response, ticket, self._tickets)
            return response
        own = next((t for t in cookie.recall(request, self._tickets) if t.game is game), None)
        if game.snapshot.inviting:
            return await page("play/invitation.html", own=own, claim=secrets.token_urlsafe(16))
        if own:
            return RedirectResponse(f"/play/{own.token}", 303)
        return await page("play/table.html", invitation=None)

    async def view(self, request: Request) -> Response:
        """The table as it stands, once it has changed from the version `after`."""
        ticket, after = find_ticket(request, self._tickets), number(request, "after")
        if ticket.seat:
            ticket.game.saw(ticket.seat)
        if after is not None:
            with trio.move_on_after(_POLL_SECONDS):
                await ticket.game.wait_past(after)
        return await self._answer(ticket)

    async def move(self, request: Request) -> Response:
        fields = await form(request)
        game, seat = find_player(request, self._tickets)
        seen = fields.get("moves")
        if seen and not (seen.isascii() and seen.isdigit() and len(seen) < 10):
            raise HTTPException(400, "moves must be a whole number.")
        await game.play(seat, fields.get("move", "").strip(), int(seen) if seen else None)
        return await self._answer(find_ticket(request, self._tickets))

    async def resign(self, request: Request) -> Response:
        game, seat = find_player(request, self._tickets)
        await game.resign(seat)
        return await self._answer(find_ticket(request, self._tickets))

    async def leave(self, request: Request) -> Response:
        game, seat = find_player(request, self._tickets)
        await game.leave(seat)
        return RedirectResponse("/play", 303)

    # Trying the move `draft` without making it

    async def check(self, request: Request) -> Response:
        """Why it would be refused, in the referee's words; nothing if it would not."""
        view, draft = self._drafting(request)
        try:
            await self._lane.run(view.after, draft)
        except GameError as refusal:
            return PlainTextResponse(str(refusal))
        return PlainTextResponse("")

    async def refusal(self, request: Request) -> Response:
        """The same in a player's words."""
        view, draft = self._drafting(request)
        return PlainTextResponse(await self._lane.run(view.refusal, draft))

    async def board(self, request: Request) -> Response:
        view, draft = self._drafting(request)
        return PlainTextResponse(await self._lane.run(lambda: view.board(view.after(draft))))

    async def draft(self, request: Request) -> Response:
        view, draft = self._drafting(request)
        return JSONResponse(await self._lane.run(view.drafted, draft))

    async def hint(self, request: Request) -> Response:
        view, draft = self._drafting(request)
        place = request.query_params.get("at", "")
        return PlainTextResponse(await self._lane.run(lambda: view.after(draft).hint(place)))

    def _drafting(self, request: Request) -> tuple[View, str]:
        return View(find_ticket(request, self._tickets)), request.query_params.get("draft", "")

    async def _answer(self, ticket: Ticket) -> Response:
        view = View(ticket)
        drawn = await self._lane.run(view.as_json)
        # The clocks are read last, since drawing may have had to wait its turn.
        return JSONResponse({**drawn, "clocks": view.snapshot.clocks_at(trio.current_time())})

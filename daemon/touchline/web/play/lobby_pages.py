"""Getting to a table: the lobby, a new game and an invitation."""

from functools import cache
from random import Random

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from touchline.games import DEFAULT_GAME, GAMES, BadOption, Game, UnknownGame, new_game
from touchline_protocol import Failure

from ..page_context import PageContext, form
from ..rules import book_url
from . import cookie
from .session import Connect
from .snapshot import Setup
from .table_pages import find_player, find_ticket
from .tickets import Ticket, Tickets
from .view import View

_FRIEND = "(friend)"  # in place of a bot's name
_SAMPLE_TURNS = 36
_FINISHED_SHOWN = 3


class LobbyPages:
    def __init__(self, context: PageContext, connect: Connect, tickets: Tickets) -> None:
        self._context = context
        self._connect = connect
        self._tickets = tickets

    def routes(self) -> list[Route]:
        return [
            Route("/play", self.lobby),
            Route("/play", self.start, methods=["POST"]),
            Route("/play/{token}/accept", self.accept, methods=["POST"]),
            Route("/play/{token}/again", self.again, methods=["POST"]),
        ]

    async def lobby(self, request: Request) -> Response:
        async with self._connect() as session:
            bots = await session.execute("bots")
        names = sorted(GAMES, key=lambda name: (name != DEFAULT_GAME, name))
        mine = [View(ticket) for ticket in cookie.recall(request, self._tickets)]
        finished = [view for view in mine if view.game.outcome][:_FINISHED_SHOWN]
        return await self._context.page(
            "play/lobby.html",
            samples=[await self._context.lane.run(_sample, name) for name in names],
            bots=bots,
            friend=_FRIEND,
            book_url=book_url,
            own_games=[view for view in mine if not view.snapshot.is_over] + finished,
        )

    async def start(self, request: Request) -> Response:
        return self._seat(request, await self._tickets.start(_read_setup(await form(request))))

    async def again(self, request: Request) -> Response:
        game, seat = find_player(request, self._tickets)
        return self._seat(request, await self._tickets.again(game, seat))

    async def accept(self, request: Request) -> Response:
        claim = (await form(request)).get("claim", "")
        invitation = find_ticket(request, self._tickets)
        if invitation.seat:
            raise HTTPException(400, "That address is a player's, and no invitation.")
        if ticket := self._tickets.accept(invitation, claim):
            return self._seat(request, ticket)
        return RedirectResponse(f"/play/{invitation.token}", 303)

    def _seat(self, request: Request, ticket: Ticket) -> Response:
        response = RedirectResponse(f"/play/{ticket.token}", 303)
        cookie.remember(request, response, ticket, self._tickets)
        return response


def _read_setup(fields: dict[str, str]) -> Setup:
    """Whatever is not the page's own field is one of the game's options."""
    game, bot = fields.pop("game", DEFAULT_GAME), fields.pop("bot", "")
    seat, clock = fields.pop("seat", "first"), fields.pop("clock", None)
    if seat not in ("first", "second"):
        raise HTTPException(400, "seat must be first or second.")
    setup = Setup(
        description=" ".join([game, *(f"{key}={value}" for key, value in fields.items())]),
        host_seat="first" if seat == "first" else "second",
        bot=None if bot == _FRIEND else bot,
        clock=clock,
    )
    try:
        new_game(setup.description)
        _ = setup.time
    except UnknownGame as error:
        raise Failure("not found", str(error)) from None
    except BadOption as error:
        raise Failure("unacceptable option", str(error)) from None
    except ValueError as error:
        raise HTTPException(400, f"clock: {error}") from None
    return setup


@cache
def _sample(name: str) -> Game:
    """A position to show what a game looks like."""
    game, chance = new_game(name), Random(1)
    while not game.outcome and game.turn < _SAMPLE_TURNS:
        game.play(chance.choice(game.legal_moves()))
    if game.outcome:
        game.undo()
    return game

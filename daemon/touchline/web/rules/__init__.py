"""The rule books as pages."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from touchline.games import DEFAULT_GAME
from touchline.games.errors import quote

from ..page_context import PageContext
from .books import FOLDER, games_with_books, read_book

__all__ = ["book_url", "routes"]


def book_url(game: str) -> str | None:
    return f"/rules/{game}" if game in games_with_books() else None


def routes(context: PageContext) -> list[BaseRoute]:
    async def default_book(request: Request) -> Response:
        played = (await context.site.overview()).report.description.game.partition(" ")[0]
        return RedirectResponse(book_url(played) or f"/rules/{DEFAULT_GAME}")

    async def book(request: Request) -> Response:
        name, names = request.path_params["game"], games_with_books()
        if name not in names:
            raise HTTPException(404, f"There is no rule book for {quote(name)}.")
        book = await context.lane.run(read_book, name)
        return await context.page("rules/book.html", name=name, names=names, book=book)

    return [
        Route("/rules", default_book),
        Route("/rules/{game}", book),
        Mount("/rules/diagrams", StaticFiles(directory=FOLDER / "diagrams", check_dir=False)),
    ]

"""Opening the web page for a command, and closing it without leaving its viewers behind."""

import os
import shlex
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import trio

from touchline.errors import UserError
from touchline.nurseries import together
from touchline.server import tcp
from touchline_protocol.address import Address

if TYPE_CHECKING:
    from touchline.store.database import Store
    from touchline.web import Site

_FAREWELL_SECONDS = 5


@contextmanager
def web_extra(feature: str) -> Iterator[None]:
    """Explain a failed import of what the `web` extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = 'install the `web` extra: pip install ".[web]"'
        raise UserError(f"{feature} needs {error.name}; {advice}") from None


def open_page(
    web: Address, hosts: Sequence[str], **site: Any
) -> tuple["Site", Callable[[], Awaitable[None]]]:
    """The site, and the task that serves it."""
    with web_extra("--web"):
        from touchline.web import Site, serve_page
    listener = tcp.listen(web)
    page = Site(**site)
    _say(f"web page at http://{tcp.address_of(listener)}/")
    return page, partial(serve_page, page, listener, hosts)


class LeaguePage:
    """The page of a run: it hears the games, and tells its viewers when the run is over."""

    def __init__(self, site: "Site") -> None:
        self.emit = site.emit
        self._site = site

    async def finish(self) -> None:
        """Send the viewers the final standings. One who does not read them delays little."""
        with trio.move_on_after(_FAREWELL_SECONDS, shield=True):
            await self._site.finish()

    async def stay(self) -> None:
        """Keep the page up until a signal."""
        await self.finish()
        _say("the run is over; its page stays up until you press Ctrl-C")
        await trio.sleep_forever()


@asynccontextmanager
async def league_page(
    store: "Store",
    web: Address | None,
    hosts: Sequence[str],
    *,
    db: Path | None,
    trouble: Callable[[], str | None],
) -> AsyncIterator[LeaguePage | None]:
    """Serve a run's page for the length of a block, if `web` asks for one."""
    if web is None:
        yield None
        return
    site, serve = open_page(web, hosts, store=store, trouble=trouble)
    page = LeaguePage(site)
    serving = trio.CancelScope(shield=True)  # A signal must not cut the viewers off before the end.

    async def keep_serving() -> None:
        with serving:
            await serve()

    async with together() as nursery:
        nursery.start_soon(keep_serving)
        try:
            yield page
        finally:
            try:
                await page.finish()
            finally:
                serving.cancel()
            _say(_how_to_view_again(db, web, hosts))


def _how_to_view_again(db: Path | None, web: Address, hosts: Sequence[str]) -> str:
    if db is None:
        return "the page is closed; with --db FILE, `touchline league view FILE` shows it again"
    address = str(web.port) if web == Address.parse(str(web.port)) else str(web)
    words = ["touchline", "league", "view", os.fspath(db), "--web", address]
    for host in hosts:
        words += ["--web-host", host]
    return f"to view the page again: {shlex.join(words)}"


def _say(line: str) -> None:
    with suppress(OSError):  # The page does not depend on anybody reading this.
        print(line, file=sys.stderr, flush=True)

"""`touchline league view`"""

from pathlib import Path

import click

from touchline.errors import UserError
from touchline_protocol.address import Address

from .. import options
from .stored import file_argument, read_league


@click.command()
@file_argument
@options.web_page
@options.log_json
def view(file: Path, web: Address | None, web_host: tuple[str, ...]) -> None:
    """Serve the league's page, also during a run."""
    from touchline.nurseries import background

    from ..page import open_page
    from ..signals import run_until_signal

    if web is None:
        raise UserError("say where to serve the page, such as --web 8080")

    async def work() -> None:
        site, serve = open_page(web, web_host, title=file.stem, store=store)
        async with background() as nursery:
            nursery.start_soon(site.follow_store)
            await serve()

    with read_league(file) as store:
        raise click.exceptions.Exit(run_until_signal(work))

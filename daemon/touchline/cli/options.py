"""Flags and arguments that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from touchline import log
from touchline_protocol.address import Address

F = TypeVar("F", bound=Callable[..., Any])


class _Path(click.Path):
    """A shell leaves `~` alone in `--db=~/x` and in quotes, where it should mean the same."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


FILE = _Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = _Path(file_okay=False, readable=False, path_type=Path)


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value that a function reads, raising ValueError."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def _parse_bot(text: str) -> object:
    from touchline.players.entrant import Entrant

    return Entrant.parse(text)


ADDRESS = Parsed("[HOST:]PORT", Address.parse)
BOT = Parsed("BOT", _parse_bot)


def combined(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


log_json = click.option(
    "--log-json",
    is_flag=True,
    expose_value=False,
    callback=lambda _context, _parameter, wanted: log.use_json() if wanted else None,
    help="Write the log on stderr as JSON lines.",
)
listening = combined(
    click.option("--listen", type=ADDRESS, help="Accept TCP connections here."),
    click.option("--tls-cert", type=FILE, help="Serve TLS on that port, with this certificate."),
    click.option("--tls-key", type=FILE, help="The certificate's private key."),
)
web_page = combined(
    click.option("--web", type=ADDRESS, help="Serve the web page here."),
    click.option(
        "--web-host", metavar="NAME", multiple=True, help="A host name that the page answers to."
    ),
)
run_page = combined(
    web_page, click.option("--stay", is_flag=True, help="Keep the page up after the last game.")
)
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Play the games on this Dask scheduler."
)

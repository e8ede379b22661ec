"""The templates. Every value in them is escaped, except a game's own picture."""

import re
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from touchline import __version__
from touchline.games import Game

_REASONS = {
    "no-action": "no move left",
    "resign": "resignation",
    "time": "out of time",
    "illegal": "illegal move",
    "protocol": "protocol error",
    "agreed": "agreed count",
    "limit": "turn limit",
}


def render(template: str, /, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def _picture(game: Game) -> Markup:
    return Markup(game.svg())


def _own_template(game: Game) -> Template:
    """The macros for what differs between games: their options, controls and legend."""
    return _environment.select_template([f"games/{game.name}.html", "games/any.html"])


def _breakable(move: str) -> Markup:
    """A long move wraps after its separators, and not inside a number."""
    return Markup("<wbr>").join(re.split("(?<=[;>])", move))


def _duration(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.1f} s" if milliseconds >= 999.5 else f"{milliseconds:.3g} ms"


def _url(path: str, **query: str | int | None) -> str:
    given = {key: value for key, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def _figure(value: float, decimals: int = 0) -> str:
    """A number with a true minus sign, and never minus zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_environment = Environment(
    loader=PackageLoader("touchline.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(url=_url, version=__version__)
_environment.filters.update(
    picture=_picture,
    own_template=_own_template,
    breakable=_breakable,
    duration=_duration,
    figure=_figure,
    counted=_counted,
    in_words=lambda reason: _REASONS.get(reason, reason),
)

"""The templates. Every value in them is escaped, except a game's own picture."""

import re
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from touchline import __version__
from touchline.games import Game, Outcome
from touchline.games.outcome import describe_reason
from touchline.league.reports.words import stage_name

from .links import Links, url


class Page(NamedTuple):
    """A template and its values, which can be rendered for the server or for a file."""

    template: str
    values: dict[str, Any]

    def render(self, **more: Any) -> str:
        return render(self.template, **self.values, **more)


def render(template: str, /, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def _picture(game: Game) -> Markup:
    return Markup(game.svg())


def _game_template(name: str) -> Template:
    """The macros for what differs between games: their options, controls and legend."""
    return _environment.select_template([f"games/{name}.html", "games/any.html"])


def _breakable(move: str) -> Markup:
    """A long move wraps after its separators, and not inside a number."""
    return Markup("<wbr>").join(re.split("(?<=[;>])", move))


def _player(name: str) -> str:
    """A record has a person as `(guest 2)`, which no bot can be called. A page has `Guest 2`."""
    return name[1:-1].capitalize() if re.fullmatch(r"\(guest[ 0-9]*\)", name) else name


def _wrappable(name: str) -> Markup:
    """A player's name, which wraps between its words if it must."""
    return Markup("<wbr>").join(re.split("(?<=_)(?!_)", _player(name)))


def _duration(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.1f} s" if milliseconds >= 999.5 else f"{milliseconds:.3g} ms"


def _moment(timestamp: str) -> str:
    return timestamp.replace("T", " ").replace("Z", " UTC")


def _figure(value: float, decimals: int = 0) -> str:
    """A number with a true minus sign, and never minus zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def _significant(value: float, digits: int = 7) -> str:
    """A number of any size, with no needless zeros."""
    return f"{float(f'{value:.{digits}g}'):z.12g}".replace("-", "−")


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
_environment.globals.update(url=url, links=Links(), version=__version__, Outcome=Outcome)
_environment.filters.update(
    picture=_picture,
    game_template=_game_template,
    own_template=lambda game: _game_template(game.name),
    breakable=_breakable,
    player=_player,
    wrappable=_wrappable,
    duration=_duration,
    moment=_moment,
    figure=_figure,
    significant=_significant,
    counted=_counted,
    stage_name=stage_name,
    in_words=describe_reason,
)

"""Finding a game by its name, among ours and those that installed packages add."""

import re
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import redirect_stdout, suppress
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from .errors import UnknownGame, quote, suggest
from .game import Game

GROUP = "touchline.games"

_NAME = "[a-z][a-z0-9_-]{0,39}"


class Claim(NamedTuple):
    """An entry point: the package that declares it, and the `module:attribute` of its class."""

    package: str
    target: str


# Ours are listed here and not as entry points. Reading the entry points of every installed package
# takes longer than the rest of a bot's start, so it waits until another name is asked for.
_BUILT_IN = {
    "belt": Claim("touchline", "touchline.games.belt:Belt"),
    "edaraz": Claim("touchline", "touchline.games.edaraz:Edaraz"),
}
BUILT_IN = tuple(_BUILT_IN)


class Registry(MutableMapping[str, type[Game]]):
    """The classes of the games that can be played, by name. Each is imported when first named.

    A game that cannot be loaded is left out: `load` and `problems` say why.
    """

    def __init__(self) -> None:
        self._loaded: dict[str, type[Game]] = {}
        self._broken: dict[str, str] = {}

    def load(self, name: str) -> type[Game]:
        """The class of this game. Raises UnknownGame, with the cause in one line."""
        if name not in self._loaded and name not in self._broken:
            claims = [_BUILT_IN[name]] if name in _BUILT_IN else self._claims.get(name)
            if not claims:
                raise UnknownGame(f"there is no game {quote(name)}; {suggest(name, self._names())}")
            try:
                self._loaded[name] = _import_game(name, claims)
            except UnknownGame as error:
                self._broken[name] = str(error)
        if name not in self._loaded:
            raise UnknownGame(self._broken[name])
        return self._loaded[name]

    def problems(self) -> dict[str, str]:
        """For each name under which a package's game cannot be played, a line that says why."""
        problems = {name: self._broken[name] for name in self._names() if name not in self}
        for name in self._claims.keys() & _BUILT_IN.keys():
            packages = " and ".join(claim.package for claim in self._claims[name])
            problems[name] = f"the game {name} of {packages} is ignored: Touchline has that name"
        return problems

    def __getitem__(self, name: str) -> type[Game]:
        with suppress(UnknownGame):
            if isinstance(name, str):
                return self.load(name)
        raise KeyError(name)

    def __setitem__(self, name: str, game: type[Game]) -> None:
        """Add a game to this process alone."""
        self._loaded[name] = game

    def __delitem__(self, name: str) -> None:
        del self._loaded[name]

    def clear(self) -> None:
        """Forget what was added to this process. Installed games are loaded again when named."""
        self._loaded.clear()

    def copy(self) -> dict[str, type[Game]]:
        return dict(self)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _names(self) -> list[str]:
        return sorted({*_BUILT_IN, *self._claims, *self._loaded})

    @cached_property
    def _claims(self) -> dict[str, list[Claim]]:
        from importlib.metadata import entry_points

        claims: dict[str, list[Claim]] = {}
        for entry in entry_points(group=GROUP):
            claim = Claim(entry.dist.name if entry.dist else entry.value, entry.value)
            claims.setdefault(entry.name.lower(), []).append(claim)
        return claims


def _import_game(name: str, claims: list[Claim]) -> type[Game]:
    if len(claims) > 1:
        packages = " and ".join(sorted(claim.package for claim in claims))
        raise UnknownGame(f"the game {name} is claimed by both {packages}; uninstall one")
    package, target = claims[0]
    try:
        return _import_class(name, target)
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise UnknownGame(f"the game {name} of {package} cannot be loaded: {cause}") from error


def _import_class(name: str, target: str) -> type[Game]:
    if not re.fullmatch(_NAME, name):
        raise ValueError("a name is a letter, then up to 39 letters, digits, - or _")
    module, _, path = target.partition(":")
    with redirect_stdout(sys.stderr):  # Under `serve`, stdout carries the protocol.
        found: object = import_module(module.strip())
    for attribute in filter(None, path.strip().split(".")):
        found = getattr(found, attribute)
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise TypeError(f"{target} is not a subclass of touchline.games.Game")
    if missing := sorted(found.__abstractmethods__):
        raise TypeError(f"{target} lacks {', '.join(missing)}")
    if getattr(found, "name", None) != name:
        raise ValueError(f"{target} must have name = {name!r}, like its entry point")
    return found

"""What a league is. Flags, league files and the daemon's `match` all give it the same settings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from touchline.arbiter.spec import MARGIN, STARTUP, Terms, for_match
from touchline.errors import UserError
from touchline.games import DEFAULT_GAME, BadOption, new_game
from touchline.games.errors import quote, suggest
from touchline.players.clock import TimeControl
from touchline.players.entrant import Entrant
from touchline.processes.usage import MEASURABLE
from touchline.stats.sprt import MODELS, Sprt

from .openings import Openings

FORMATS = ("round-robin", "gauntlet", "swiss", "ladder")

T = TypeVar("T")


class League(Struct, frozen=True, kw_only=True):
    """A match is a league of two."""

    terms: Terms
    bots: tuple[Entrant, ...]
    time: TimeControl = TimeControl()
    format: str = FORMATS[0]
    games: int | None = 2
    """Twice the number of rounds, or odd if a match is to end on half a pair; None is endless."""
    jobs: int | None = None
    seed: int | None = None
    openings: Openings | None = None
    sprt: Sprt | None = None
    anchor: tuple[str, float] | None = None
    db: Path | None = None

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    @property
    def rounds(self) -> int | None:
        return None if self.games is None else (self.games + 1) // 2

    @property
    def rated(self) -> bool:
        """Whether Elo means anything: it does not with a handicap."""
        return not new_game(self.terms.game).fixed_sides


class BadSetting(UserError):
    """`place` is the path of keys that leads to the setting."""

    def __init__(self, place: tuple[str, ...], cause: str) -> None:
        super().__init__(f"{'.'.join(place)}: {cause}")
        self.place = place
        self.cause = cause


class Settings:
    """Values as a user gave them, as text or as TOML's types, read one by one."""

    def __init__(self, given: Mapping[str, Any], place: tuple[str, ...] = ()) -> None:
        self._given = {key: value for key, value in given.items() if value is not None}
        self._place = place
        self._known: list[str] = []

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        """Read a setting, spelt with `_` or `-`, if it was given."""
        self._known.append(key)
        spellings = [given for given in self._given if given.replace("-", "_") == key]
        if not spellings:
            return None
        with self.blaming(spellings[-1]):
            if len(spellings) > 1:
                raise ValueError(f"it is given twice, also as {spellings[0]}")
            return read(self._given[spellings[0]])

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise BadSetting((*self._place, key), str(error)) from None

    def refuse_the_rest(self) -> None:
        for key in self._given:
            if key.replace("-", "_") not in self._known:
                hint = suggest(key.lower(), self._known)
                raise BadSetting((*self._place, key), f"there is no such key; {hint}")


def read_league(
    settings: Settings, bots: Sequence[Entrant], folder: Path, games: int | None
) -> League:
    """Read every setting that matches and leagues share. Raises BadSetting."""
    game = _read_game(settings)
    margin = settings.get("margin", lambda value: seconds(value, zero=True))
    logs = settings.get("logs", lambda value: str((folder / text(value)).absolute()))
    startup = settings.get("startup", seconds) or STARTUP
    time = read_time(settings, TimeControl())
    memory_mb = settings.get("memory_mb", megabytes)
    format = settings.get("format", lambda value: one_of(value, FORMATS)) or FORMATS[0]
    model = settings.get("model", lambda value: one_of(value, MODELS)) or MODELS[0]
    sprt = settings.get("sprt", lambda value: _read_sprt(value, model, game, len(bots)))
    anchor = settings.get("anchor", lambda value: _read_anchor(value, bots))
    anchor_elo = settings.get("anchor_elo", lambda value: whole(value, -100_000, 100_000))
    return League(
        terms=Terms(game, MARGIN if margin is None else margin, startup, logs),
        bots=tuple(
            replace(
                bot,
                time=bot.time if bot.time.timed else time,
                memory_mb=bot.memory_mb or memory_mb,
            )
            for bot in bots
        ),
        time=time,
        format=format,
        games=games or (None if sprt or format == "ladder" else 2),
        jobs=settings.get("jobs", lambda value: whole(value, 1, 10_000)),
        seed=settings.get("seed", lambda value: whole(value, -(2**63), 2**64)),
        openings=settings.get("openings", lambda value: Openings.parse(text(value), game, folder)),
        sprt=sprt,
        anchor=(anchor, float(anchor_elo or 0)) if anchor else None,
        db=settings.get("db", lambda value: folder / text(value)),
    )


def read_time(settings: Settings, default: TimeControl) -> TimeControl:
    main = settings.get("time", lambda value: TimeControl.parse(_written(value)))
    move = settings.get("move_time", seconds)
    return replace(main or TimeControl(), move=move) if main or move else default


def _read_game(settings: Settings) -> str:
    name = settings.get("game", text) or DEFAULT_GAME
    rules = settings.get("rules", table) or {}
    words = [f"{key.strip()}={_rule(value)}" for key, value in rules.items()]
    with settings.blaming("game"):
        try:
            return for_match(" ".join([name, *words]))
        except BadOption as error:
            raise BadSetting(("rules", error.option) if rules else ("game",), str(error)) from None


def _rule(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value).strip()


def _read_sprt(value: object, model: str, game: str, bots: int) -> Sprt:
    if bots != 2 or new_game(game).fixed_sides:
        raise ValueError("an SPRT needs exactly two bots, and no handicap")
    bounds = ",".join(map(str, value)) if isinstance(value, list) else _written(value)
    return Sprt.parse(bounds, model)


def _read_anchor(value: object, bots: Sequence[Entrant]) -> str:
    names = [bot.name for bot in bots]
    if (name := text(value)) not in names:
        raise ValueError(f"there is no bot {quote(name)}; {suggest(name, names)}")
    return name


def _written(value: object) -> str:
    return str(value).strip()


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected some text, not {quote(str(value))}")
    return value.strip()


def table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table like {{ key = value }}, not {quote(str(value))}")
    return value


def one_of(value: object, choices: Sequence[str]) -> str:
    word = re.sub("[ _]", "-", text(value).lower())
    if word not in choices:
        raise ValueError(f"{quote(str(value))} is not known; {suggest(word, choices)}")
    return word


def whole(value: object, lowest: int, highest: int) -> int:
    if match := re.fullmatch(r"([-+]?[0-9]{1,20})(\.0*)?", _written(value)):  # noqa: SIM102
        if lowest <= int(match[1]) <= highest:
            return int(match[1])
    raise ValueError(f"expected a whole number from {lowest} to {highest}, not {quote(str(value))}")


def count(value: object) -> int:
    return whole(value, 1, 10**12)


def seconds(value: object, *, zero: bool = False) -> float:
    try:
        number = float(_written(value))
    except ValueError:
        number = -1
    if not (0 < number < 1e8 or (zero and number == 0)):
        least = "0 or more" if zero else "above 0"
        raise ValueError(f"expected a number of seconds, {least}, not {quote(str(value))}")
    return number


def megabytes(value: object) -> int:
    if not MEASURABLE:
        raise ValueError("a memory cap needs Linux's /proc")
    return whole(value, 1, 10**9)

"""What a league is. Flags, league files and the daemon's `match` all give it the same settings."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from touchline.arbiter.spec import MARGIN, STARTUP, Adjudication, Terms, for_match
from touchline.games import DEFAULT_GAME, BadOption, GameError, new_game
from touchline.games.errors import quote, suggest
from touchline.players.clock import TimeControl
from touchline.players.entrant import Entrant
from touchline.stats.sprt import MODELS, Sprt
from touchline.store.description import Description, Member, Outline, Parameter

from ..game_bugs import naming_game_bugs
from ..roster import MAX_BOTS
from .bots import BotTerms
from .openings import Openings
from .values import (
    BadSetting,
    Settings,
    path,
    seconds,
    table,
    text,
    whole,
    written,
    yes_or_no,
)

FORMATS = ("round-robin", "gauntlet", "swiss", "ladder", "knockout")
BUILD_TIME = 300.0
TIEBREAK = 3


class League(Struct, frozen=True, kw_only=True):
    """What a user asks for; the database says what was played. A match is a league of two."""

    title: str = ""
    file: Path | None = None
    terms: Terms
    bots: tuple[Entrant, ...]
    bot_terms: BotTerms = BotTerms()
    """For a bot that has none of its own, such as one that joins."""
    format: str = FORMATS[0]
    games: int | None = 2
    """Twice the number of rounds, or odd if a match is to end on half a pair; None is endless."""
    jobs: int | None = None
    seed: int | None = None
    openings: Openings | None = None
    sprt: Sprt | None = None
    anchor: tuple[str, float] | None = None
    db: Path | None = None
    versions: str = "merged"
    rank_by: str = "elo"
    on_broken: str = "refuse"
    max_bots: int = MAX_BOTS
    build_time: float = BUILD_TIME
    submissions: Path | None = None
    misnamed: tuple[tuple[str, str], ...] = ()
    """Folders of the submissions that cannot even be entered, each with the cause."""
    tiebreak: int = TIEBREAK
    seeding: Path | None = None
    top: int | None = None
    parameters: tuple[Parameter, ...] = ()
    """What is being tuned."""

    @property
    def time(self) -> TimeControl:
        return self.bot_terms.time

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

    @property
    def private_paths(self) -> tuple[Path | str | None, ...]:
        """What no sandboxed bot may see, besides the database and its rivals."""
        tokens = self.file and self.file.with_suffix(".tokens")
        return self.file, tokens, self.terms.logs, self.submissions, self.seeding

    def outline(self) -> Outline:
        """As a database would describe it before any bot has been started."""
        sprt, ending = self.sprt, self.terms.adjudication
        description = Description(
            title=self.title,
            file=str(self.file.absolute()) if self.file else "",
            game=self.terms.game,
            time=str(self.time),
            format=self.format,
            games=self.games,
            seed=self.seed,
            openings=str(self.openings or ""),
            rated=self.rated,
            sprt=(sprt.elo0, sprt.elo1, sprt.model) if sprt else None,
            anchor=self.anchor,
            rank_by=self.rank_by,
            versions=self.versions,
            adjudicate=f"{ending.chance:g},{ending.moves}" if ending else "",
            tiebreak=self.tiebreak,
            parameters=self.parameters,
            planned=(self.rounds or 0) if self.parameters else 0,
        )
        members = [
            Member(
                name=bot.name,
                state="paused" if bot.paused else "ready",
                time=str(bot.time),
                remote=bot.remote,
            )
            for bot in self.bots
        ]
        return Outline(description, members)


def read_league(
    settings: Settings, bots: Sequence[Entrant], folder: Path, games: int | None
) -> League:
    """The league of these bots, all on its own terms. Raises BadSetting."""
    return read_league_of(settings, lambda terms: list(map(terms.apply, bots)), folder, games)


def read_league_of(
    settings: Settings,
    read_bots: Callable[[BotTerms], Sequence[Entrant]],
    folder: Path,
    games: int | None,
) -> League:
    """Read every setting that matches and leagues share. Raises BadSetting."""
    place = partial(path, folder=folder)
    game = _read_game(settings)
    logs = settings.get("logs", place)
    terms = Terms(
        game,
        margin=settings.get_or("margin", partial(seconds, zero=True), MARGIN),
        startup=settings.get_or("startup", seconds, STARTUP),
        logs=str(logs.absolute()) if logs else None,
        adjudication=settings.get("adjudicate", _read_adjudication),
        pin=settings.get_or("pin", yes_or_no, False),
    )
    bot_terms = BotTerms().read(settings, folder)
    bots = read_bots(bot_terms)
    format = settings.choice("format", FORMATS)
    model = settings.choice("model", MODELS)
    sprt = settings.get("sprt", lambda value: _read_sprt(value, model, game, len(bots)))
    anchor = settings.get("anchor", lambda value: _read_anchor(value, bots))
    anchor_elo = settings.get_or("anchor_elo", lambda value: whole(value, -100_000, 100_000), 0)
    return League(
        terms=terms,
        bots=tuple(bots),
        bot_terms=bot_terms,
        format=FORMATS[0] if sprt else format,  # Two bots meet alike in any format.
        games=games or (None if sprt or format == "ladder" else 2),
        jobs=settings.get("jobs", lambda value: whole(value, 1, 10_000)),
        seed=settings.get("seed", lambda value: whole(value, -(2**63), 2**64)),
        openings=settings.get("openings", lambda value: Openings.parse(text(value), game, folder)),
        sprt=sprt,
        anchor=(anchor, float(anchor_elo)) if anchor else None,
        db=settings.get("db", lambda value: _read_db(value, folder)),
        versions=settings.choice("versions", ("merged", "separate")),
        rank_by=settings.choice("rank_by", ("elo", "points")),
        build_time=settings.get_or("build_time", seconds, BUILD_TIME),
    )


def _read_game(settings: Settings) -> str:
    name = settings.get("game", text) or DEFAULT_GAME
    rules = settings.get("rules", table) or {}
    words = [f"{key.strip()}={_rule(value)}" for key, value in rules.items()]
    with settings.blaming("game"):
        try:
            # Here, or a ValueError from the game's code would be taken for a bad setting.
            with naming_game_bugs(expected=GameError):
                return for_match(" ".join([name, *words]))
        except BadOption as error:
            raise BadSetting(("rules", error.option) if rules else ("game",), str(error)) from None


def _rule(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value).strip()


def _read_db(value: object, folder: Path) -> Path:
    # Version 0.1 took `~` for a folder's name, and a database that it made there must be found.
    literal = folder / text(value)
    return literal if text(value).startswith("~") and literal.is_file() else path(value, folder)


def _read_adjudication(value: object) -> Adjudication:
    chance, _, moves = written(value).partition(",")
    try:
        if 0.5 < float(chance) <= 1:
            return Adjudication(float(chance), whole(moves, 1, 10_000))
    except ValueError:
        pass
    raise ValueError(
        "expected a chance above 0.5 and at most 1, and a number of moves, like 0.98,4; "
        f"not {quote(written(value))}"
    )


def _read_sprt(value: object, model: str, game: str, bots: int) -> Sprt:
    if bots != 2 or new_game(game).fixed_sides:
        raise ValueError("an SPRT needs exactly two bots, and no handicap")
    return Sprt.parse(written(value), model)


def _read_anchor(value: object, bots: Sequence[Entrant]) -> str:
    names = [bot.name for bot in bots]
    if (name := text(value)) not in names:
        raise ValueError(f"there is no bot {quote(name)}; {suggest(name, names)}")
    return name

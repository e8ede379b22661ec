"""A finished game, as it is stored and exported."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from touchline.games import Game, MalformedMove, Outcome, parse_who
from touchline.games.outcome import FORFEITS
from touchline_protocol.messages import shorten

FORMAT = 1
STDERR_MARK = "; stderr: "

OptionValue = bool | int | float | str


class MoveInfo(Struct, frozen=True, omit_defaults=True):
    """What a bot said of its move. The figures are for the player who moved."""

    win: float | None = None
    lead: float | None = None
    depth: int | None = None
    nodes: int | None = None
    pv: tuple[str, ...] = ()
    comment: str = ""


class Record(Struct, kw_only=True, frozen=True):
    """All that it takes to replay a game, and to tell who played it and how it ended."""

    format: int = FORMAT
    id: int = 0
    round: int = 0
    pair: int = 0
    seed: int = 0
    opening: int = 0
    started: str = ""
    game: str
    first: str = ""
    second: str = ""
    black: str = ""
    white: str = ""
    versions: dict[str, str] = {}
    moves: list[str] = []
    times_ms: list[float] = []
    result: str | None = None
    reason: str | None = None
    winner: str | None = None
    detail: str | None = ""
    info: list[MoveInfo | None] = []
    """Beside `moves`, or empty if no bot said anything."""
    options: dict[str, dict[str, OptionValue]] = {}
    """The values that were set, by bot."""

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a record, of which only `game` is needed. Raises ValueError."""
        try:
            version = msgspec.json.decode(text, type=_Header, strict=False).format
            if version != FORMAT:
                raise ValueError(f"this record has format {version}; this version reads {FORMAT}")
            try:
                return msgspec.json.decode(text, type=cls, strict=False)  # 1.0 is 1, as in Lua.
            except msgspec.ValidationError:
                # Format 1 allows keys of one's own, and another program may have used these two.
                fields = msgspec.json.decode(text, type=dict[str, Any])
                return msgspec.convert(fields | {"info": [], "options": {}}, cls, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"not a record: {shorten(str(error), 200)}") from None

    def to_json(self) -> str:
        """One line of ASCII, with no `#`, so that it also fits in a `load` request."""
        fields = self.to_dict()
        text = msgspec.json.encode(fields).decode()
        if not text.isascii():
            import json

            text = json.dumps(fields, separators=(",", ":"))
        return text.replace("#", r"\u0023")

    def to_dict(self) -> dict[str, Any]:
        """`info` and `options` are there only if they have something to say."""
        fields = msgspec.structs.asdict(self)
        del fields["info"], fields["options"]
        if any(self.info):
            fields["info"] = [info and _plain(info) for info in self.info]
        if options := {bot: values for bot, values in self.options.items() if values}:
            fields["options"] = options
        return fields

    def version_of(self, bot: str) -> str | None:
        """A bot's `version_label`, or None if it forfeited before it could give its version."""
        reported = self.versions.get(bot, "")
        if not reported and self.reason in FORFEITS and len(self.moves) <= self.opening:
            return None
        return version_label(reported, self.options.get(bot, {}))

    def public(self) -> Self:
        """Without the bot's stderr, which is for its operator."""
        return replace(self, detail=(self.detail or "").partition(STDERR_MARK)[0])

    def replay(self, game: Game) -> Iterator[None]:
        """Play the record on a new game, pausing before each move. Raises GameError."""
        for entry in self.moves:
            yield
            words = entry.split()
            if len(words) != 2:
                raise MalformedMove(f"'{shorten(entry, 40)}' is not of the form WHO MOVE")
            game.play(words[1], parse_who(words[0]))
        if self.result is None:
            return
        result = self.result.strip()
        if game.outcome is None:
            game.adjudicate(Outcome.parse(result, (self.reason or "").strip()))
        elif result.upper() != game.outcome.result:
            given = shorten(result, 40)
            raise MalformedMove(f"the moves end in {game.outcome.result}, not {given}")


def version_label(reported: str, options: Mapping[str, OptionValue]) -> str:
    """Such as `1.2 playouts=500`: the same program with other values is another version."""
    values = (f"{name}={_spell(value)}" for name, value in sorted(options.items()))
    return " ".join([reported, *values]).strip()


def _spell(value: OptionValue) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _plain(info: MoveInfo) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(info)
    if info.pv:
        fields["pv"] = list(info.pv)
    return fields


class _Header(Struct):
    format: int = FORMAT

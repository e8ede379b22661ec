"""A finished game, as it is stored and exported."""

from collections.abc import Iterator
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from touchline.games import Game, MalformedMove, Outcome, parse_who
from touchline_protocol.messages import shorten

FORMAT = 1
STDERR_MARK = "; stderr: "

OptionValue = bool | int | float | str


class Record(Struct, kw_only=True, frozen=True):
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

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a record, of which only `game` is needed. Raises ValueError."""
        try:
            version = msgspec.json.decode(text, type=_Header, strict=False).format
            if version != FORMAT:
                raise ValueError(f"this record has format {version}; this version reads {FORMAT}")
            return msgspec.json.decode(text, type=cls, strict=False)  # 1.0 is 1, as in Lua.
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"not a record: {shorten(str(error), 200)}") from None

    def to_json(self) -> str:
        """One line of ASCII, with no `#`, so that it also fits in a `load` request."""
        text = msgspec.json.encode(self).decode()
        if not text.isascii():
            import json

            text = json.dumps(self.to_dict(), separators=(",", ":"))
        return text.replace("#", r"\u0023")

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)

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


class _Header(Struct):
    format: int = FORMAT

"""All that it takes to play one game, as plain data that can go to another process."""

from hashlib import blake2b

from msgspec import Struct

from touchline.games import GAMES, new_game, parse_description
from touchline.players.entrant import Entrant

MARGIN = 0.05
STARTUP = 30.0


class Adjudication(Struct, frozen=True):
    """End a game once both bots give one player this `chance`, for so many `moves` each."""

    chance: float
    moves: int


class Terms(Struct, frozen=True):
    """What every game of a match has in common."""

    game: str
    margin: float = MARGIN
    startup: float = STARTUP
    logs: str | None = None
    adjudication: Adjudication | None = None
    pin: bool = False


class GameSpec(Struct, frozen=True):
    terms: Terms
    first: Entrant
    second: Entrant
    id: int = 1
    round: int = 1
    seed: int = 0
    opening: tuple[str, ...] = ()
    play_out: bool = False
    """Whether an adjudication is only noted, and the game goes on."""
    cores: tuple[int, ...] = ()
    """The cores that the executor has set aside for this game's bots."""

    @property
    def pair(self) -> int:
        return (self.id + 1) // 2


def for_match(description: str) -> str:
    """Name every option, with a `limit` that makes games end unless one was named."""
    game = new_game(description)
    if "limit" in parse_description(description)[1]:
        return game.description
    return new_game(description, limit=GAMES[game.name].match_limit(game.rules)).description


def derive_seed(*sources: object) -> int:
    """A seed that fits a C int, the same on every machine."""
    return int.from_bytes(blake2b(repr(sources).encode(), digest_size=4).digest()) >> 1

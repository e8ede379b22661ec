"""What a database says of its league, so that no report needs the league file."""

from typing import Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from .record import STDERR_MARK, OptionValue

State = Literal["ready", "playing", "absent", "paused", "broken", "removed"]


class Parameter(Struct, frozen=True):
    """An option that is being tuned."""

    name: str
    start: float
    low: float
    high: float
    whole: bool = False


class Description(Struct, frozen=True, kw_only=True):
    """The terms on which a league is played, and how it is ranked."""

    title: str = ""
    file: str = ""
    """The league file's absolute path, beside which the tokens lie. Not for spectators."""
    game: str = ""
    time: str = "no clock"
    format: str = "round-robin"
    games: int | None = None
    """Twice the number of rounds; None is endless."""
    seed: int | None = None
    openings: str = ""
    rated: bool = True
    sprt: tuple[float, float, str] | None = None
    """The two bounds, and the model."""
    anchor: tuple[str, float] | None = None
    rank_by: str = "elo"
    versions: str = "merged"
    adjudicate: str = ""
    tiebreak: int = 3
    seeds: tuple[str, ...] = ()
    """In a knockout: who plays, the best first."""
    parameters: tuple[Parameter, ...] = ()
    planned: int = 0
    """In a tuning: the number of pairs that its steps were sized for."""


class Member(Struct, frozen=True, kw_only=True):
    """A bot of the league, as it stands now."""

    name: str
    version: str = ""
    """As `version_label` gives it; empty until the bot has been heard from."""
    state: State = "ready"
    cause: str = ""
    """Why it is broken. Any output of its own comes last, after `STDERR_MARK`."""
    time: str = "no clock"
    options: dict[str, OptionValue] = {}
    remote: bool = False
    joined: bool = False
    """Whether it came by invitation, and so stays without an entry in the league file."""
    build_log: str = ""

    def public(self) -> Self:
        """Without its stderr and its build's output, which are for its author."""
        return replace(self, cause=self.cause.partition(STDERR_MARK)[0], build_log="")


class Outline(NamedTuple):
    """A league without its games."""

    description: Description
    members: list[Member]

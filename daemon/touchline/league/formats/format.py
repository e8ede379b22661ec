"""What a runner and a format know of each other."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from touchline.store.database import Result
from touchline.store.record import OptionValue

Options = tuple[tuple[str, OptionValue], ...]

NO_JOB = ""
"""The obstacle to a game with a local bot while every job is taken. No bot has this name."""


class Meeting(NamedTuple):
    """A pair of games between two bots. `first` is the first player in the pair's first game."""

    round: int
    first: str
    second: str
    pair: int | None = None
    """Its number, if the format sets that. It then chooses the opening, in place of the round."""
    options: tuple[Options, Options] = ((), ())
    """For the first bot and the second, on top of their own."""


class Availability(Protocol):
    """What a format may ask about the bots and the games in progress."""

    @property
    def quiet(self) -> bool:
        """Whether every game of every meeting so far has been heard."""

    @property
    def playing(self) -> Collection[str]: ...

    def free(self) -> list[str]:
        """The bots that are in no game and could start one, in the league's order."""

    def obstacle(self, *bots: str) -> str | None:
        """The bot that keeps these from starting a game now, or NO_JOB; None if nothing does."""

    def is_cleared(self, obstacle: str) -> bool: ...


class Format(ABC):
    """Gives meetings, and hears results. It starts by hearing the stored games, and so resumes."""

    @abstractmethod
    def enrol(self, names: Sequence[str], resting: Collection[str], games: int | None) -> None:
        """Take the league as it now is: its bots, those that get no games, and twice its rounds."""

    @abstractmethod
    def hear(self, result: Result) -> None:
        """Take note of a game. Its bots need not be in the league."""

    @abstractmethod
    async def next(self, availability: Availability) -> Meeting | None:
        """A meeting of which no game is stored, and which can start now."""

    @abstractmethod
    def is_exhausted(self) -> bool:
        """Whether it has no meeting left to give, whatever the games in progress bring."""

    @abstractmethod
    def total(self) -> int | None:
        """How many games the league will have, as far as that is known."""

    @abstractmethod
    def awaited(self) -> set[str]:
        """The bots whose absence may be what keeps `next` from giving a meeting."""

    def held_up_by(self) -> set[str]:
        """The bots that get no games, and without which the others cannot finish."""
        return set()

    def forget(self, name: str) -> None:  # noqa: B027 - some formats go by names alone
        """Treat a bot as one that has never played. `enrol` follows."""


def rounds_in(games: int | None) -> float:
    return float("inf") if games is None else (games + 1) // 2

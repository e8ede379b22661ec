"""From meetings to games: their ids, seeds and openings, the same however often a run resumes."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from touchline.arbiter.spec import GameSpec, derive_seed
from touchline.games import Move
from touchline.players.entrant import Entrant
from touchline.store.record import Record

from .config.openings import Opening
from .config.settings import League
from .formats.format import Meeting, Options
from .formats.numbering import Numbering

_PLAYED_OUT = 10  # One pair in so many is not adjudicated.


class Fixture(NamedTuple):
    """A game that is due. Its bots are looked up only when it starts, since they can change."""

    id: int
    round: int
    bots: tuple[str, str]
    opening: Opening
    options: tuple[Options, Options] = ((), ())

    @property
    def pair(self) -> int:
        return (self.id + 1) // 2


class Fixtures:
    """Games 2N-1 and 2N are pair N, and a new pair takes the lowest number that is free."""

    def __init__(self, league: League, seed: int) -> None:
        self.league = league
        self.pairs = Numbering()
        self._seed = seed
        self._swaps = league.rated

    def opening(self, meeting: Meeting) -> Opening:
        """Blocks while it plays the opening through. Raises UserError."""
        openings = self.league.openings
        return openings.choose(meeting.pair or meeting.round, self._seed) if openings else ()

    def pair(self, meeting: Meeting, opening: Opening) -> list[Fixture]:
        id = 2 * (meeting.pair or self.pairs.take()) - 1
        there = Fixture(
            id, meeting.round, (meeting.first, meeting.second), opening, meeting.options
        )
        return [there, self._other_half(there)]

    def missing_half(self, record: Record) -> Fixture:
        opening = tuple(Move.parse(entry).text for entry in record.moves[: record.opening])
        bots = record.first, record.second
        tuned = record.options if self.league.parameters else {}
        first, second = (tuple(tuned.get(name, {}).items()) for name in bots)
        return self._other_half(Fixture(record.id, record.round, bots, opening, (first, second)))

    def is_wanted(self, game: Fixture) -> bool:
        """A match can end on half a pair, and `rounds` can be lowered."""
        games = self.league.games
        if games is None or self.league.format in ("knockout", "ladder"):
            return True
        return 2 * game.round - game.id % 2 <= games

    def spec(self, game: Fixture, roster: Mapping[str, Entrant]) -> GameSpec:
        first, second = (
            _with_options(roster[name], options)
            for name, options in zip(game.bots, game.options, strict=True)
        )
        seed = derive_seed(self._seed, game.id)
        play_out = derive_seed(self._seed, "pair", game.pair) % _PLAYED_OUT == 0
        return GameSpec(
            self.league.terms, first, second, game.id, game.round, seed, game.opening, play_out
        )

    def _other_half(self, game: Fixture) -> Fixture:
        game = game._replace(id=game.id + 1 if game.id % 2 else game.id - 1)
        if not self._swaps:
            return game
        return game._replace(bots=game.bots[::-1], options=game.options[::-1])


def _with_options(bot: Entrant, options: Options) -> Entrant:
    return replace(bot, options=tuple(dict(bot.options + options).items())) if options else bot

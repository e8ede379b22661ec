"""From meetings to games: their ids, seeds and openings, the same however often a run resumes."""

from secrets import randbits

from touchline.arbiter.spec import GameSpec, derive_seed
from touchline.errors import RefereeError, UserError
from touchline.store.database import Result, Store

from .config.openings import Opening
from .config.settings import League
from .formats.schedule import Meeting, Numbering

_ORDER = "order of bots"


class Fixtures:
    """Games 2N-1 and 2N are pair N, and a new pair takes the lowest number that is free."""

    def __init__(self, league: League, store: Store) -> None:
        """Blocks while it reads the store. Raises UserError if that holds another league."""
        self._league = league
        self._bots = {bot.name: bot for bot in league.bots}
        self._swap = league.rated
        self._pairs = Numbering()
        lone: dict[int, Result] = {}
        veterans = set()
        for game in store.all_results():
            self._pairs.use(game.pair)
            veterans |= {game.black, game.white}
            if not lone.pop(game.pair, None):
                lone[game.pair] = game
        self.seed = _agree(league, store, veterans)
        self.unfinished = [spec for game in lone.values() for spec in self._complete(game, store)]
        """The missing games of pairs that are half stored."""

    def games(self, meeting: Meeting) -> list[GameSpec]:
        """Blocks while it makes a random opening."""
        openings = self._league.openings
        opening = openings.choose(meeting.round, self.seed) if openings else ()
        id = 2 * self._pairs.take() - 1
        return self._game(id, meeting, opening) + self._game(id + 1, self._return(meeting), opening)

    def _complete(self, game: Result, store: Store) -> list[GameSpec]:
        if game.black not in self._bots or game.white not in self._bots:
            return []
        if not (record := store.get(game.id)):
            raise RefereeError(f"{self._league.db} is damaged: game {game.id} has no record")
        opening = tuple(entry.partition(" ")[2] for entry in record.moves[: record.opening])
        meeting = self._return(Meeting(game.round, record.first, record.second))
        return self._game(game.id + 1 if game.id % 2 else game.id - 1, meeting, opening)

    def _return(self, meeting: Meeting) -> Meeting:
        return Meeting(meeting.round, meeting.second, meeting.first) if self._swap else meeting

    def _game(self, id: int, meeting: Meeting, opening: Opening) -> list[GameSpec]:
        league = self._league
        if league.games is not None and 2 * meeting.round - id % 2 > league.games:
            return []
        bots = self._bots[meeting.first], self._bots[meeting.second]
        seed = derive_seed(self.seed, id)
        return [GameSpec(league.terms, *bots, id, meeting.round, seed, opening)]


def _agree(league: League, store: Store, veterans: set[str]) -> int:
    """Hold the league to the terms of its stored games, and return its seed."""
    stored = store.settings()
    terms = {"game": league.terms.game, "time": str(league.time)}
    clocks = {f"time of {bot.name}": str(bot.time) for bot in league.bots}
    binding = terms | {key: clocks[key] for bot in veterans if (key := f"time of {bot}") in clocks}
    for key, now in binding.items():
        if veterans and (then := stored.get(key, now)) != now:
            if key == "game":
                then, now = _difference(then, now), _difference(now, then)
            raise _refusal(league, key, then, now)
    if not league.rated:  # The order says who gets the handicap.
        earlier = [bot for bot in stored.get(_ORDER, "").split() if bot in veterans]
        then = ", ".join(bot for bot in earlier if bot in league.names)
        now = ", ".join(bot for bot in league.names if bot in earlier)
        if then != now:
            raise _refusal(league, _ORDER, then, now)
    try:
        seed = int(stored.get("seed", randbits(31))) if league.seed is None else league.seed
    except ValueError:
        raise RefereeError(f"{league.db} is damaged: its seed is not a number") from None
    store.remember(terms | clocks | {_ORDER: " ".join(league.names), "seed": str(seed)})
    return seed


def _refusal(league: League, key: str, then: str, now: str) -> UserError:
    return UserError(
        f"{league.db} holds games with another {key}: {then} there, {now} here; "
        "change it back, or use another database"
    )


def _difference(game: str, other: str) -> str:
    words, others = game.split(), other.split()
    return words[0] if words[0] != others[0] else " ".join(w for w in words if w not in others)

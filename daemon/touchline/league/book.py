"""Making an openings file: random openings that differ, and that a bot finds balanced."""

from collections.abc import Callable
from itertools import count as count_from
from secrets import randbits

from touchline.arbiter.bot import BotParticipant
from touchline.arbiter.referee import Referee
from touchline.arbiter.spec import derive_seed
from touchline.errors import BotFault, UserError
from touchline.games import Game, new_game
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool, open_pool

from .admission import built_alone
from .config.openings import Openings
from .config.settings import League

# It gives up after this many openings in a row that are repeats, unbalanced, or not judged.
_REPEATS, _UNBALANCED, _UNJUDGED = 2000, 200, 10


async def write_book(
    league: League, openings: Openings, count: int, within: float, write: Callable[[str], None]
) -> str | None:
    """Write each line as it is found. If there are too few, say why. Raises UserError."""
    seed = randbits(31) if league.seed is None else league.seed
    seen: set[object] = set()
    found = repeats = unbalanced = unjudged = 0
    async with built_alone(league.bots[0], league) as bot, open_pool() as pool:
        for attempt in count_from(1):
            opening, game = openings.choose(attempt, seed), new_game(league.terms.game)
            for move in opening:
                game.play(move)
            repeats = repeats + 1 if (key := game.position_key()) in seen else 0
            if not repeats:
                seen.add(key)
                win = await _judge(bot, game, league, pool, derive_seed(seed, attempt))
                unjudged = unjudged + 1 if win is None else 0
                unbalanced += 1
                if win is not None and abs(win - 0.5) <= within + 1e-9:
                    write(" ".join(opening))
                    found, unbalanced = found + 1, 0
            if unjudged == _UNJUDGED:
                raise UserError(f"{bot.name} reports no `win` in move_info, which a book needs")
            if found == count or repeats == _REPEATS or unbalanced == _UNBALANCED:
                break
    if found == count:
        return None
    cause = (
        f"there seem to be only {len(seen)} that differ; try more --turns"
        if repeats == _REPEATS
        else f"the last {_UNBALANCED} were all unbalanced; try a wider --within, or other --turns"
    )
    return f"found {found} of {count} openings: {cause}"


async def _judge(bot: Entrant, game: Game, league: League, pool: Pool, seed: int) -> float | None:
    judge = BotParticipant(bot, league.terms, pool, seed)
    try:
        decision = await Referee(game, judge, judge).play_one()
    except BotFault as fault:
        raise UserError(f"cannot go on with the book: {fault}") from None
    return decision.info.win if decision.info else None

"""Holding what a user asks for to what a database has already played."""

from collections.abc import Collection, Sequence
from secrets import randbits

from msgspec.structs import replace

from touchline.errors import UserError
from touchline.store.description import Description, Member

from .config.settings import League

_FORMATS_APART = {"knockout", "tuning"}  # Their games mean nothing in another format.


def agree(
    league: League, stored: Description, members: Sequence[Member], veterans: Collection[str]
) -> Description:
    """The description to go on under. `veterans` have stored games. Raises UserError."""
    wanted = league.outline().description
    if wanted.seed is None:
        wanted = replace(wanted, seed=randbits(31) if stored.seed is None else stored.seed)
    if not veterans:
        return wanted
    if stored.game and wanted.game != stored.game:
        then, now = _difference(stored.game, wanted.game), _difference(wanted.game, stored.game)
        raise _refusal(league, "game", then, now)
    for term, (then, now) in _binding(league, stored, wanted, members, veterans).items():
        if then != now:
            raise _refusal(league, term, then, now)
    return replace(wanted, seeds=stored.seeds, planned=stored.planned)


def _binding(
    league: League,
    stored: Description,
    wanted: Description,
    members: Sequence[Member],
    veterans: Collection[str],
) -> dict[str, tuple[str, str]]:
    """Each term that games depend on: as it was, and as it is asked for."""
    terms = {"time": (stored.time, wanted.time)}
    clocks = {member.name: member.time for member in members if member.name in veterans}
    for bot in league.bots:
        if bot.name in clocks:
            terms[f"time of {bot.name}"] = clocks[bot.name], str(bot.time)
    if not wanted.rated:  # The order says who gets the handicap.
        listed = [name for name in league.names if name in clocks]
        earlier = [name for name in clocks if name in listed]
        terms["order of bots"] = ", ".join(earlier), ", ".join(listed)
    if {stored.format, wanted.format} & _FORMATS_APART:
        terms["format"] = stored.format, wanted.format
    if wanted.format == "knockout":
        terms["number of rounds"] = str((stored.games or 2) // 2), str(league.rounds)
        terms["tiebreak"] = str(stored.tiebreak), str(wanted.tiebreak)
    if wanted.format == "tuning":
        terms["seed"] = str(stored.seed), str(wanted.seed)
        terms["set of parameters"] = _parameters(stored), _parameters(wanted)
        terms["bot"] = ", ".join(clocks), ", ".join(league.names)
    return terms


def _parameters(description: Description) -> str:
    return ", ".join(
        f"{each.name}={each.low:g}..{each.high:g} from {each.start:g}"
        for each in description.parameters
    )


def _refusal(league: League, term: str, then: str, now: str) -> UserError:
    return UserError(
        f"{league.db} holds games with another {term}: {then} there, {now} here; "
        "change it back, or use another database"
    )


def _difference(game: str, other: str) -> str:
    words, others = game.split(), other.split()
    return words[0] if words[0] != others[0] else " ".join(w for w in words if w not in others)

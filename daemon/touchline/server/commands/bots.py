"""Commands for the roster, and for bots seated at a table."""

from msgspec.structs import replace

from touchline.games import parse_who
from touchline.players.entrant import Entrant
from touchline.players.player import require
from touchline_protocol.commands import CommandTable
from touchline_protocol.messages import Failure

from ..session import Session
from ..table import Table
from .tables import check_name

_DEFAULT_BOT = "greedy"

commands: CommandTable[Session] = CommandTable()


@commands.add("bots")
def bots(session: Session) -> list[str]:
    """The roster."""
    return sorted(session.daemon.roster)


@commands.add("bot NAME BOT...")
def bot(session: Session, name: str, *words: str) -> None:
    """Add a bot to the roster. Not allowed over TCP."""
    if not session.trusted:
        raise Failure("not allowed", "over TCP, only the bots of the roster can play")
    check_name(name)
    try:
        session.daemon.roster[name] = replace(Entrant.parse(" ".join(words)), name=name)
    except ValueError as error:
        raise Failure("syntax error", str(error)) from None


@commands.add("seat WHO NAME")
def seat(session: Session, who: str, name: str) -> None:
    """Choose the roster bot that genmove asks for WHO. Until then it is greedy."""
    session.table.seats[parse_who(who)] = session.daemon.find_bot(name).name


@commands.add("genmove WHO")
async def genmove(session: Session, who: str) -> str:
    """Have the seated bot move, and play that."""
    table, daemon, who = session.table, session.daemon, parse_who(who)
    game = table.game
    game.check_turn(who)
    table.check_room()
    bot = daemon.find_bot(_seated(table, who))
    if bot.remote and not daemon.lobby.is_free(bot.name):
        raise Failure("bot failed", f"{bot.name} is not logged in, or is in another game")
    async with session.lease(bot) as seat:
        require(bot.name, seat.player.commands, game)
        table.followed = True
        await seat.decide(game)
    daemon.moves.used += 1
    return game.history[-1].partition(" ")[2]


def _seated(table: Table, who: str) -> str:
    """A bot that was seated for the pie keeps its seat under the colour that it got."""
    role = "first" if who == table.game.first else "second"
    by_role = table.seats.get(role) if table.game.first else None
    return table.seats.get(who) or by_role or _DEFAULT_BOT

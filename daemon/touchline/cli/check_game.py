"""`touchline check-game`"""

import click

from touchline.check import game_playouts
from touchline.errors import UserError
from touchline.games import GAMES, GameError, parse_description
from touchline.stats.words import counted
from touchline_protocol.messages import printable


@click.command("check-game")
@click.argument("name")
@click.argument("rules", nargs=-1, metavar="[KEY=VALUE]...")
@click.option(
    "--moves",
    type=click.IntRange(min=1),
    default=game_playouts.MOVES,
    show_default=True,
    help="About how many to play under each set of options.",
)
@click.option("--seed", type=int, default=0, help="Play other random games.")
def check_game(name: str, rules: tuple[str, ...], moves: int, seed: int) -> None:
    """Check a game's code by playing random games.

    It tries many sets of options, or only the one given, and stops at the first moves that break a
    promise of the Game interface.
    """
    description = " ".join([name, *rules])
    try:
        name = parse_description(description)[0]
        GAMES.load(name)
        if problem := GAMES.problems().get(name):
            raise UserError(problem)
        for kept in game_playouts.check_game(description, moves, seed):
            games = counted(kept.games, "game")
            click.echo(f"pass  {kept.description}: {games}, {kept.moves} moves")
    except GameError as error:
        raise UserError(str(error)) from None
    except game_playouts.BrokenPromise as broken:
        click.echo(f"FAIL  {broken.description}")
        for label, text in (
            ("promise", broken.promise),
            ("moves", " ".join(broken.moves) or "none"),
            ("but", broken.cause),
        ):
            click.echo(f"      {label + ':':<8} {printable(text)}")
        raise click.exceptions.Exit(1) from None
    click.echo(f"{name} kept every promise.")

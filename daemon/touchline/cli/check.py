"""`touchline check`"""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence

import click

from touchline.check.checkup import Finding, check_up
from touchline.games import GAMES
from touchline.league.config.values import seconds
from touchline.players.entrant import Entrant
from touchline_protocol.messages import printable

from . import options
from .signals import run_until_signal

_COLOURS = {"pass": "green", "FAIL": "red", "skip": "yellow"}
_INDENT = " " * 6


@click.command()
@click.argument("bot", type=options.BOT)
@click.option(
    "--game", type=click.Choice(list(GAMES), case_sensitive=False), help="Check only this game."
)
@click.option(
    "--startup",
    type=options.Parsed("S", seconds),
    help="Seconds to start, and to set up a game. [30 while it computes, a few while it is idle]",
)
@click.pass_context
def check(context: click.Context, bot: Entrant, game: str | None, startup: float | None) -> None:
    """Test a bot against the protocol, and say what to mend.

    BOT is [LABEL=][msgpack:]TARGET. TARGET is a sample bot (random, greedy, search),
    tcp://HOST:PORT, a program, or a command line in quotes.
    """
    tally: Counter[str] = Counter()

    def report(finding: Finding) -> None:
        tally[finding.verdict] += 1
        _show(finding)

    stopped = run_until_signal(lambda: check_up(bot, report, game=game, startup=startup))
    counts = f"{tally['pass']} passed, {tally['FAIL']} failed, {tally['skip']} skipped"
    click.echo(f"\n{bot.name}: {'stopped early, with ' if stopped else ''}{counts}")
    context.exit(stopped or min(1, tally["FAIL"]))


def _show(finding: Finding) -> None:
    line = f"{click.style(finding.verdict, fg=_COLOURS[finding.verdict])}  {finding.title}"
    if finding.mistake is None:
        click.echo(line + (f" ({printable(finding.remark)})" if finding.remark else ""))
        return
    click.echo(f"{line}: {finding.mistake.name}")
    _paragraph(finding.remark)
    _block("The exchange (< to the bot, > from it, ~ stray output)", finding.exchange)
    _block("Its stderr", finding.stderr)
    _block("The referee's board", finding.board.splitlines())
    _paragraph(f"Remedy: {finding.mistake.remedy}")


def _paragraph(text: str) -> None:
    width = min(max(shutil.get_terminal_size((100, 0)).columns, 40), 100)
    click.echo(textwrap.indent(textwrap.fill(printable(text), width - len(_INDENT)), _INDENT))


def _block(heading: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo(f"{_INDENT}{heading}:")
        for line in lines:
            click.echo(f"{_INDENT}  {printable(line)}")

"""`touchline check`"""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from touchline.check import mistakes
from touchline.check.checkup import Finding, check_up
from touchline.games import new_game
from touchline.league.admission import built_alone
from touchline.league.config.builds import BuildFailed
from touchline.league.config.values import seconds
from touchline.players.entrant import Entrant
from touchline_protocol.messages import printable

from . import match_flags, options
from .signals import run_until_signal

_COLOURS = {"pass": "green", "FAIL": "red", "skip": "yellow"}
_INDENT = " " * 6
_LOG_LINES = 30


@click.command()
@click.argument("bot", type=options.BOT)
@click.option("--game", metavar="NAME", help="Check only this game.")
@click.option(
    "--startup",
    type=options.Parsed("S", seconds),
    help="Seconds to start, and to set up a game. [30 while it computes, a few while it is idle]",
)
@click.option("--sandbox/--no-sandbox", default=None, help="Build and run the bot in a sandbox.")
@click.option("--sandbox-paths", metavar="PATH", multiple=True, help="One more that it may read.")
@click.option("--max-processes", metavar="N", help="A sandboxed bot's processes and threads. [256]")
@click.option("--memory-mb", metavar="N", help="A cap on its resident memory.")
@click.option("--build-time", metavar="S", help="Seconds to build a folder. [300]")
@click.option("--ponder/--no-ponder", default=None, help="Whether it runs between its turns.")
def check(bot: Entrant, game: str | None, startup: float | None, **flags: Any) -> None:
    """Test a bot against the protocol, and say what to mend.

    BOT is [LABEL=][msgpack:]TARGET. TARGET is a sample bot (random, greedy, search),
    tcp://HOST:PORT, a program, a folder with a bot.toml, or a command line in quotes.
    """
    league = match_flags.read_flags(
        [bot], {**flags, "game": game, "size": None, "rule": (), "option": ()}
    )
    only = game and new_game(league.terms.game).name
    tally: Counter[str] = Counter()

    def report(finding: Finding) -> None:
        tally[finding.verdict] += 1
        _show(finding)

    async def build_and_check() -> None:
        try:
            async with built_alone(league.bots[0], league) as built:
                if built.folder:
                    report(Finding("pass", "build", f"version {built.version}"))
                await check_up(built, report, game=only, startup=startup)
        except BuildFailed as failure:
            evidence, log = f"{failure}.", failure.log.splitlines()[-_LOG_LINES:]
            report(Finding("FAIL", "build", evidence, mistakes.BUILD, build_log=log))

    stopped = run_until_signal(build_and_check)
    counts = f"{tally['pass']} passed, {tally['FAIL']} failed, {tally['skip']} skipped"
    click.echo(f"\n{bot.name}: {'stopped early, with ' if stopped else ''}{counts}")
    click.get_current_context().exit(stopped or min(1, tally["FAIL"]))


def _show(finding: Finding) -> None:
    line = f"{click.style(finding.verdict, fg=_COLOURS[finding.verdict])}  {finding.title}"
    if finding.mistake is None:
        click.echo(line + (f" ({printable(finding.remark)})" if finding.remark else ""))
        return
    click.echo(f"{line}: {finding.mistake.name}")
    _paragraph(finding.remark)
    _block("The exchange (< to the bot, > from it, ~ stray output)", finding.exchange)
    _block("The end of the build's output", finding.build_log)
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

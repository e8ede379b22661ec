"""`touchline league publish`"""

import os
from pathlib import Path

import click

from touchline.stats.words import counted

from .. import options
from .stored import file_argument, read_league, warn


@click.command()
@file_argument
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def publish(file: Path, folder: Path) -> None:
    """Write a static site, or bring it up to date."""
    from rich.console import Console
    from rich.progress import Progress

    from ..page import web_extra

    with web_extra("league publish"):
        from touchline.web import publishing

    console = Console(stderr=True)
    with (
        read_league(file) as store,
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        if store.is_running():
            os.nice(10)  # Its bots come first.
        task = bar.add_task("Drawing replays", total=None)
        games, drawn, problems = publishing.publish(
            store, folder, lambda done, total: bar.update(task, completed=done, total=total)
        )
    for problem in sorted(problems):
        warn(f"some replays have no board: {problem}")
    print(f"published {folder / 'index.html'}: {counted(games, 'game')}, {drawn} new")

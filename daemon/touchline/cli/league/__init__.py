"""`touchline league`"""

import click

from ..groups import LazyGroup

_COMMANDS = (
    *("run", "reload", "stop", "status", "standings", "export", "backup"),
    *("view", "publish", "report"),
)


@click.group(cls=LazyGroup, package=__name__, names=_COMMANDS)
def league() -> None:
    """Run a league from a file, or look at one."""

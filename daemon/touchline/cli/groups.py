"""Groups of commands that start quickly."""

import gc
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from touchline.errors import TouchlineError


class LazyGroup(click.Group):
    """Each command is in the module of its name, which is imported only to run it."""

    def __init__(self, *args: Any, package: str, names: Sequence[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self._package = package
        self._names = names

    def invoke(self, ctx: click.Context) -> Any:
        """Any command can reach the code of another package's game, and so its bugs."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, TouchlineError):
            raise
        except Exception:  # Imported only now, to keep the start quick.
            from touchline.league.game_bugs import naming_game_bugs

            with naming_game_bugs():
                raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        name = cmd_name.replace("-", "_")
        # Modules are never garbage, so keep the collector away from them. It would slow the
        # import, the exit, and the referee while a bot's clock runs.
        gc.disable()
        command: click.Command = getattr(import_module(f"{self._package}.{name}"), name)
        gc.freeze()
        gc.enable()
        return command

"""Every command that the referee answers. A handler's docstring is its `help`."""

from touchline_protocol.commands import CommandTable

from ..session import Session
from . import admin, board, bots, matches, tables

REFEREE: CommandTable[Session] = CommandTable(
    admin.commands, board.commands, tables.commands, bots.commands, matches.commands
)
LEAGUE: CommandTable[Session] = admin.commands
"""A league's port is only for its bots to log in."""

"""Every command that the referee answers. A handler's docstring is its `help`."""

from touchline_protocol.commands import CommandTable

from ..session import Session
from . import admin, board, bots, live, logins, matches, position, tables

LEAGUE: CommandTable[Session] = CommandTable(admin.commands, logins.commands)
"""A league's port is only for its bots to join and log in."""
REFEREE: CommandTable[Session] = CommandTable(
    LEAGUE,
    board.commands,
    position.commands,
    tables.commands,
    bots.commands,
    live.commands,
    matches.commands,
)

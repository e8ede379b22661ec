"""`touchline token`"""

import shlex
from contextlib import suppress
from pathlib import Path

import click

from touchline.errors import TouchlineError, UserError
from touchline.games.errors import quote
from touchline.league.reports.source import Source
from touchline.server.tokens import Tokens
from touchline.store.database import Store

from . import options
from .league.stored import find_league, warn


@click.command()
@click.argument("name", required=False)
@click.option("--config", type=options.FILE, required=True, help="The league file.")
@click.option("--invite", is_flag=True, help="Print an invitation, with which any bot can join.")
def token(name: str | None, config: Path, invite: bool) -> None:
    """Print a new token for a remote bot, or a new invitation. The old one is revoked."""
    if invite == (name is not None):
        raise click.UsageError("give either a bot's NAME or --invite", click.get_current_context())
    source = find_league(config)
    tokens = Tokens(source.league_file or _league_file_of(source))
    if name is None:
        print(tokens.invite())
        return
    listed = {bot.name: bot.remote for bot in source.wanted.members} if source.wanted else {}
    if name in listed and not listed[name]:
        raise _not_remote(config, name)
    if name in listed:
        _warn_if_unread(source, name)
    elif not _is_stored_as_remote(source, name):
        raise _not_remote(config if source.wanted else source.db, name)
    print(tokens.issue(name))


def _league_file_of(source: Source) -> Path:
    with source.read(warn) as store:
        return Path(store.description().file or source.db)


def _is_stored_as_remote(source: Source, name: str) -> bool:
    """Beside a league file that can be read, only a bot that joined is in the league unlisted."""
    with Store.read(source.db) as store:
        member = next((each for each in store.members() if each.name == name), None)
    if not member or member.state == "removed":
        return False
    return member.joined if source.wanted else member.remote


def _warn_if_unread(source: Source, name: str) -> None:
    """A token for a listed bot needs no database, so one that cannot be read is no obstacle."""
    with suppress(TouchlineError), Store.read(source.db) as store:
        present = (bot.name for bot in store.members() if bot.remote and bot.state != "removed")
        if store.is_running() and name not in present:
            reload = shlex.join(["touchline", "league", "reload", str(source.league_file)])
            warn(f"the running league has yet to read of {name}; before it logs in, run: {reload}")


def _not_remote(config: Path, name: str) -> UserError:
    advice = "give it a [bots.NAME] table with remote = true"
    return UserError(f"{config} has no remote bot {quote(name)}; {advice}")

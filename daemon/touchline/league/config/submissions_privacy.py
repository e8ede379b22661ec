"""What each sandboxed bot of a league must not see: the league's own files, and its rivals'."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from touchline.players.entrant import Entrant

_BESIDE_A_DATABASE = ("", "-wal", "-shm", "-journal", ".lock", ".builds")


def conceal(
    bots: Sequence[Entrant], db: Path | None = None, others: Iterable[Path | str | None] = ()
) -> list[Entrant]:
    """Hide the database, the `others` and its rivals from each bot that has a sandbox.

    What was hidden stays so. Each is also shown the files that its own command names.
    """
    if not any(bot.sandbox for bot in bots):
        return list(bots)
    private = {_real(path) for path in others if path}
    if db:
        private |= {_real(f"{name}{end}") for name in (db, _real(db)) for end in _BESIDE_A_DATABASE}
    homes = {_real(home) for bot in bots for home in (bot.cwd, bot.folder) if home}
    homes = {home for home in homes if private.isdisjoint(home.parents)}
    named = [_files_named_by(bot) for bot in bots]
    files = {_real(file) for each in named for file in each}
    files = {file for file in files if not homes.isdisjoint(file.parents)}
    # A program that has a folder to itself keeps its data there.
    folders = {file.parent for file in files if file.parent.name != "bin"}
    owned = {path for path in homes | files | folders if not _is_installed(path)}

    def confine(bot: Entrant, its_files: set[str]) -> Entrant:
        if not bot.sandbox:
            return bot
        own = {_real(path) for path in (*its_files, bot.cwd) if path}
        rivals = owned - own - {parent for path in own for parent in path.parents}
        hidden = tuple(sorted({*bot.sandbox.hidden, *map(str, private | rivals)}))
        paths = (*bot.sandbox.paths, *sorted(its_files.difference(bot.sandbox.paths)))
        return replace(bot, sandbox=replace(bot.sandbox, hidden=hidden, paths=paths))

    return list(map(confine, bots, named))


def _files_named_by(bot: Entrant) -> set[str]:
    """The files that the words of a command name, whole or after a `=`."""
    if bot.version:  # A submission's command is a stranger's, and must not get it any file.
        return set()
    words = {part for word in bot.argv for part in (word, word.partition("=")[2]) if part}
    paths = {os.path.abspath(Path(bot.cwd or "", word)) for word in words}  # noqa: PTH100
    return set(filter(os.path.isfile, paths))


def _is_installed(path: Path) -> bool:
    """Whether it belongs to the system or to Python, which every bot may need."""
    prefixes = ("/usr", "/usr/local", sys.prefix, sys.base_prefix)
    return any(
        path.is_relative_to(_real(Path(prefix, part)))
        for prefix in prefixes
        for part in ("bin", "lib", "lib64", "share", "games")
    )


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))

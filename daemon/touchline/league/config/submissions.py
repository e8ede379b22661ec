"""A stranger's folder: checking it, taking its digest, copying it, and reading its `bot.toml`."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from touchline.errors import UserError
from touchline.players.entrant import Entrant
from touchline_protocol.messages import printable, shorten

from .bots import read_command
from .toml_file import read_toml
from .values import BadSetting, Settings, text

RECIPE = "bot.toml"
MAX_MB = 100
MAX_FILES = 10_000

_MAX_DEPTH = 50
_MAX_PATH_BYTES = 700  # The path of its copy must fit in the system's limit.
_MAX_RECIPE_BYTES = 1 << 16
_DIGEST_LENGTH = 16
_LEFT_OUT = {".git", "__pycache__", ".DS_Store"}  # They change while the bot does not.


class Recipe(NamedTuple):
    """What a `bot.toml` says."""

    build: str | None
    command: Entrant


def read_recipe(file: Path, home: Path) -> Recipe:
    """Read a `bot.toml` for the files in `home`. Raises UserError."""

    def read(given: dict[str, Any]) -> Recipe:
        settings = Settings(given)
        build = settings.get("build", lambda value: text(value).replace("\xa0", " "))
        command = settings.get("command", lambda value: _read_program(value, home))
        settings.refuse_the_rest()
        if not command:
            raise BadSetting(("command",), 'it is missing; write one like command = "./bot"')
        return Recipe(build, command)

    if not file.is_file():
        advice = _near_miss(home) or '; add one with a line like command = "./bot"'
        raise UserError(f"it has no {RECIPE}{advice}")
    if file.stat().st_size > _MAX_RECIPE_BYTES:
        raise UserError(f"its {RECIPE} is larger than {_MAX_RECIPE_BYTES >> 10} KiB")
    try:
        return read_toml(file, read)
    except UserError as error:  # Its author knows the file by its name, and not by our copy's.
        raise UserError(str(error).replace(str(file), RECIPE)) from None


def _read_program(value: object, home: Path) -> Entrant:
    bot = read_command(value, home)
    if bot.address or bot.folder:
        raise ValueError("it must be a program, and not an address or a folder")
    return bot


def _near_miss(home: Path) -> str:
    """The file that was probably meant: `Bot.toml`, `bot.toml.txt`, or one a folder down."""
    names = (path for path in sorted(home.glob("*")) if path.is_file())
    if misnamed := next((path for path in names if path.name.lower().startswith(RECIPE)), None):
        return f", but there is {_shown(Path(misnamed.name))}; rename that"
    nested = next(home.glob(f"*/{RECIPE}"), None)
    return f" at the top, but there is {_shown(nested.relative_to(home))}" if nested else ""


def snapshot(folder: Path, copy: Path | None = None) -> str:
    """The digest of a folder's files, which are also copied if a new folder is named for that.

    The digest is of the very bytes that were copied, whatever is edited meanwhile. Raises
    UserError for a folder that cannot be taken, and OSError if the copy cannot be written.
    """
    digest, room = sha256(), MAX_MB << 20
    root = Path(os.path.realpath(folder))
    if copy:
        copy.mkdir()
    for count, (path, mode, parent) in enumerate(_walk(root), 1):
        if count > MAX_FILES:
            raise UserError(f"it has more than {MAX_FILES:,} files")
        if len(os.fsencode(path)) > _MAX_PATH_BYTES:
            raise UserError(f"the path {_shown(path)} is longer than {_MAX_PATH_BYTES} bytes")
        if stat.S_ISDIR(mode):
            content = b"folder"
            if copy:
                (copy / path).mkdir()
        elif stat.S_ISLNK(mode):
            target = _link_within(root, path)
            content = b"link " + os.fsencode(target)
            if copy:
                (copy / path).symlink_to(target)
        elif stat.S_ISREG(mode):
            permissions, bytes_in_it = 0o755 if mode & stat.S_IXUSR else 0o644, sha256()
            with ExitStack() as stack:
                if out := copy and stack.enter_context((copy / path).open("xb")):
                    os.fchmod(out.fileno(), permissions)
                for chunk in _chunks(path, parent):
                    if (room := room - len(chunk)) < 0:
                        raise UserError(f"it is larger than {MAX_MB} MB")
                    bytes_in_it.update(chunk)
                    if out:
                        out.write(chunk)
            content = b"file %o %s" % (permissions, bytes_in_it.hexdigest().encode())
        else:
            raise UserError(f"{_shown(path)} is not a file, a folder or a link")
        digest.update(b"%s\0%s\0" % (os.fsencode(path), content))
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _walk(
    name: Path, path: Path = Path(), parent: int | None = None
) -> Iterator[tuple[Path, int, int]]:
    """Each entry's path from the top, its mode, and its folder's descriptor, in a fixed order.

    By descriptor, so that a link which takes the place of a folder meanwhile is never followed.
    """
    if len(path.parts) > _MAX_DEPTH:
        raise UserError(f"its folders are nested more than {_MAX_DEPTH} deep")
    try:
        with ExitStack() as stack:
            here = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
            stack.callback(os.close, here)
            for entry in sorted(set(os.listdir(here)) - _LEFT_OUT):  # noqa: PTH208 - a descriptor
                mode = os.lstat(entry, dir_fd=here).st_mode
                yield path / entry, mode, here
                if stat.S_ISDIR(mode):
                    yield from _walk(Path(entry), path / entry, here)
    except OSError as error:
        raise _unreadable(path, error) from None


def _chunks(path: Path, parent: int) -> Iterator[bytes]:
    def opener(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)

    try:
        with open(path.name, "rb", opener=opener) as file:
            while chunk := file.read(1 << 20):
                yield chunk
    except OSError as error:
        raise _unreadable(path, error) from None


def _link_within(root: Path, path: Path) -> str:
    """Where a link leads, in a form that holds in a copy too."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root):
        raise UserError(f"{_shown(path)} is a link that leads out of its folder")
    return os.path.relpath(target, (root / path).parent)


def _unreadable(path: Path, error: OSError) -> UserError:
    what = _shown(path) if path.parts else "its folder"
    return UserError(f"{what} cannot be read: {error.strerror}")


def _shown(path: Path) -> str:
    return printable(shorten(os.fsencode(path).decode(errors="replace"), 200))

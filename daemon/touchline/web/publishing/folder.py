"""The folder of a published site, which remembers what is in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

import msgspec

from touchline.errors import RefereeError, UserError

MANIFEST = ".touchline-site.json"

_OURS = ("index.html", "cross-table.html", "bots", "games", "lists", "static")


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def write_file(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that nobody who reads the folder meanwhile gets half of it."""
    draft = path.with_name(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    except OSError as error:
        raise RefereeError(f"cannot write {path}: {error.strerror}") from None


class SiteFolder:
    """Writes only the files that have changed, and removes only files that it wrote.

    Its manifest has a stamp for each file, which stands for all that the file was made from.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps = self._read_manifest()
        self._wanted: set[str] = set()

    def has(self, name: str, stamp: str) -> bool:
        """Whether this file is there as it should be. If so, it is kept."""
        self._wanted.add(name)
        return self._stamps.get(name) == stamp and (self._root / name).is_file()

    def write(self, name: str, content: bytes, stamp: str | None = None) -> None:
        stamp = digest(content) if stamp is None else stamp
        if not self.has(name, stamp):
            write_file(self._root / name, content)
            self._stamps[name] = stamp

    @contextmanager
    def updating(self) -> Iterator[None]:
        """At the end, remove what was not wanted. If interrupted, remember how far it got."""
        self._write_manifest()
        try:
            yield
            for name in self._stamps.keys() - self._wanted:
                (self._root / name).unlink(missing_ok=True)
                del self._stamps[name]
        finally:
            self._write_manifest()

    def _read_manifest(self) -> dict[str, str]:
        manifest = self._root / MANIFEST
        if not os.path.lexists(manifest):
            if taken := [name for name in _OURS if os.path.lexists(self._root / name)]:
                cause = f"{self._root / taken[0]} is not from `league publish`"
                raise UserError(f"{cause}, and would be written over; choose another folder")
            return {}
        try:
            stamps = msgspec.json.decode(manifest.read_bytes(), type=dict[str, str])
        except (OSError, ValueError):
            return {}  # Everything is then written again.
        return {name: stamp for name, stamp in stamps.items() if _is_ours(name)}

    def _write_manifest(self) -> None:
        if self._stamps != self._read_manifest() or not (self._root / MANIFEST).exists():
            write_file(self._root / MANIFEST, msgspec.json.encode(self._stamps))


def _is_ours(name: str) -> bool:
    parts = name.split("/")
    return parts[0] in _OURS and ".." not in parts

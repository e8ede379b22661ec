"""Remote bots' tokens, and a league's invitation. Only their hashes are kept."""

import fcntl
import hmac
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from touchline.errors import UserError

_INVITATION = "*"  # No bot can have this name.


class Tokens:
    """The file of hashes beside a league file, which a running server reads again as it changes.

    Each line is `NAME HASH`, and a name's last line counts, so the file only ever grows.
    """

    def __init__(self, league_file: Path) -> None:
        self._path = league_file.with_suffix(".tokens")
        self._hashes: dict[str, str] = {}
        self._read_at: object = None

    def issue(self, name: str) -> str:
        """A new token, which revokes the old one, also in a server that is running."""
        token = secrets.token_hex(32)
        with self._appending() as file:
            ragged = file.read()[-1:] not in (b"", b"\n")
            file.write(b"\n" * ragged + f"{name} {digest(token)}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        return token

    def invite(self) -> str:
        """A new invitation, which revokes the last one."""
        return self.issue(_INVITATION)

    def admits(self, name: str, token: str) -> bool:
        return self._matches(name, token) and name != _INVITATION

    def invites(self, invitation: str) -> bool:
        return self._matches(_INVITATION, invitation)

    def has_issued(self, name: str) -> bool:
        """Whether a bot of this name, in any letter case, has a token."""
        self._refresh()
        return name != _INVITATION and name.lower() in map(str.lower, self._hashes)

    def check_writable(self) -> None:
        with self._appending():
            pass

    @contextmanager
    def _appending(self) -> Iterator[BinaryIO]:
        try:
            descriptor = os.open(self._path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield file
        except OSError as error:
            raise UserError(f"cannot write {self._path}: {error.strerror}") from None

    def _matches(self, name: str, secret: str) -> bool:
        self._refresh()
        # The same work for a name that has no token, so that timing tells nothing.
        return hmac.compare_digest(digest(secret), self._hashes.get(name, "-" * 64))

    def _refresh(self) -> None:
        try:
            status = self._path.stat()
            if (version := (status.st_mtime_ns, status.st_size)) != self._read_at:
                text = self._path.read_text("ascii", "ignore")
                lines = (line.split() for line in text.splitlines())
                self._hashes = {words[0]: words[1] for words in lines if len(words) == 2}
                self._read_at = version
        except FileNotFoundError:
            self._hashes, self._read_at = {}, None
        except OSError:
            pass  # Being out of descriptors for a moment revokes nobody.


def digest(secret: str) -> str:
    # A secret is at least 128 random bits, so a slow hash would add nothing.
    return sha256(secret.encode(errors="replace")).hexdigest()

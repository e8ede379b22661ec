"""Remote bots' tokens. Only their hashes are kept, in a file beside the league file."""

import fcntl
import hmac
import os
import secrets
from hashlib import sha256
from pathlib import Path

from touchline.errors import UserError


class Tokens:
    """Each line is `NAME HASH`, and a name's last line counts, so the file only ever grows."""

    def __init__(self, league_file: Path) -> None:
        self._path = league_file.with_suffix(".tokens")
        self._hashes: dict[str, str] = {}
        self._read_at: object = None

    def issue(self, name: str) -> str:
        """A new token, which revokes the old one, also in a server that is running."""
        token = secrets.token_hex(32)
        try:
            descriptor = os.open(self._path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                ragged = file.read()[-1:] not in (b"", b"\n")
                file.write(b"\n" * ragged + f"{name} {_digest(token)}\n".encode())
        except OSError as error:
            raise UserError(f"cannot write {self._path}: {error.strerror}") from None
        return token

    def admits(self, name: str, token: str) -> bool:
        self._refresh()
        # The same work for a name that has no token, so that timing tells nothing.
        return hmac.compare_digest(_digest(token), self._hashes.get(name, "-" * 64))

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


def _digest(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return sha256(token.encode(errors="replace")).hexdigest()

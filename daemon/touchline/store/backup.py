"""A copy of a league that is safe to take at any moment."""

import os
import secrets
import shutil
from contextlib import ExitStack
from pathlib import Path

from touchline.errors import UserError

from . import files
from .database import Store


def back_up(store: Store, destination: Path, tokens: Path | None) -> list[Path]:
    """Copy the database, and the tokens' hashes if there are any. Returns the files it made.

    Nothing is overwritten, and a copy gets its name only once it is whole. Raises UserError.
    """
    hashes = destination.with_suffix(".tokens")
    targets = [destination, hashes] if tokens else [destination]
    if len(set(targets)) < len(targets):
        raise UserError(f"{destination} is the name that the tokens' copy needs; end it in .db")
    # SQLite would take a journal that lies there for the copy's own.
    for path in (*targets, *(files.beside(destination, end) for end in ("-journal", "-wal"))):
        if os.path.lexists(path):
            raise UserError(f"{path} exists, and a backup overwrites nothing; choose another name")
    try:
        with ExitStack() as drafts:
            written = [_draft(destination, drafts, 0o666)]
            store.copy(written[0])
            if tokens:
                written.append(_draft(hashes, drafts, 0o600))
                shutil.copyfile(tokens, written[1])
            for draft, target in zip(written, targets, strict=True):
                _sync(draft)
                target.touch(exist_ok=False)  # Of two backups at once, one gets no further.
                draft.replace(target)
        _sync(destination.parent)
    except OSError as error:
        raise UserError(f"cannot back up to {destination}: {error.strerror}") from None
    return targets


def _draft(target: Path, drafts: ExitStack, mode: int) -> Path:
    draft = target.with_name(f".touchline-{secrets.token_hex(4)}.part")
    draft.touch(mode, exist_ok=False)
    drafts.callback(draft.unlink, missing_ok=True)
    return draft


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

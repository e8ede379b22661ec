"""Reading text files as people save them."""

import codecs
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path

from msgspec import DecodeError, Raw
from msgspec.json import decode

from touchline.errors import UserError
from touchline.store.record import Record


def read_lines(path: Path) -> Iterator[str]:
    """A file's lines, whatever its byte-order mark and line ends. Raises UserError."""
    try:
        with path.open("rb") as raw:
            wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            # An older code page matters only in comments; elsewhere U+FFFD gives a clear error.
            yield from TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", errors="replace")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def read_records(path: Path) -> Iterator[Record]:
    """The records of a file that has one a line, or one JSON object or array over many lines."""
    lines = enumerate((line.strip().removeprefix("\ufeff") for line in read_lines(path)), 1)
    for number, line in lines:
        if line == "{" or line.startswith("["):
            line += "".join(rest for _, rest in lines)
        try:
            if line.startswith("["):
                yield from (Record.from_json(bytes(raw)) for raw in decode(line, type=list[Raw]))
            elif line and not line.startswith("#"):
                yield Record.from_json(line)
        except (ValueError, DecodeError, RecursionError) as error:
            raise UserError(f"{path}:{number}: {error}") from None

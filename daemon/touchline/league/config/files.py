"""Reading text files as people save them."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import DecodeError, Raw
from msgspec.json import decode

from touchline.errors import UserError
from touchline.store.record import Record

_LINE_END = re.compile(r"\r?\n|\r(?!\Z)")  # A last CR may be half of a CRLF.


def read_lines(path: Path) -> Iterator[str]:
    """A file's lines without their ends, whatever its byte-order mark. Raises UserError."""
    import webencodings

    try:
        with path.open("rb") as raw:
            # An older code page matters only in comments; elsewhere U+FFFD gives a clear error.
            pieces, _ = webencodings.iter_decode(iter(raw.read1, b""), "utf-8")
            rest = ""
            for piece in pieces:
                *lines, rest = _LINE_END.split(f"{rest}{piece}")
                yield from lines
            yield rest.removesuffix("\r")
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

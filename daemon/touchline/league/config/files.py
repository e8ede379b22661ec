"""Reading text files as people save them."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import DecodeError, Raw
from msgspec.json import Decoder, decode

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
    """The records of a file: one a line, or JSON objects or arrays spread over many lines."""
    lines = enumerate((line.strip().removeprefix("\ufeff") for line in read_lines(path)), 1)
    for number, line in lines:
        try:
            if line == "{" or line.startswith("["):
                yield from _records_in("\n".join([line, *(rest for _, rest in lines)]))
            elif line and not line.startswith("#"):
                yield Record.from_json(line)
        except (ValueError, DecodeError, RecursionError) as error:
            raise UserError(f"{path}:{number}: {error}") from None


def _records_in(text: str) -> Iterator[Record]:
    """From JSON values in a row, as `jq` prints them. Each is a record, or an array of records."""
    for value in map(bytes, Decoder(Raw).decode_lines(text)):
        for raw in decode(value, type=list[Raw]) if value.startswith(b"[") else [value]:
            yield Record.from_json(bytes(raw))

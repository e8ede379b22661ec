"""Rows for a terminal, a spreadsheet or a program."""

import csv
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from touchline_protocol.messages import printable


def align(
    headings: Sequence[str], rows: Iterable[Sequence[object]], left: Collection[str] = ()
) -> Iterator[str]:
    """The lines of a table, in which nothing is ever cut short. None is a dash."""
    table = [headings, *(["-" if c is None else printable(str(c)) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = zip(headings, row, widths, strict=True)
        padded = (cell.ljust(n) if head in left else cell.rjust(n) for head, cell, n in cells)
        yield "  ".join(padded).rstrip()


def write_json(rows: Iterable[Mapping[str, object]]) -> None:
    for row in rows:
        print(json.dumps(row, separators=(",", ":")))


def write_csv(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(headings)
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell

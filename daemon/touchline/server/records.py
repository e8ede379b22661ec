"""Records as clients get them and give them back."""

from typing import Any

from touchline.store.record import Record
from touchline_protocol.limits import COMMAND_BYTES, RECORD_BYTES, RECORD_ITEMS
from touchline_protocol.messages import Failure

from .table import check_length

_ITEMS_OF_THE_REQUEST = 16


def read_record(text: str) -> Record:
    """Raises Failure. Items are counted first, since each takes far more memory than its text."""
    if _count_items(text) > RECORD_ITEMS:
        raise Failure("too large", f"a record is limited to {RECORD_ITEMS:,} items")
    try:
        record = Record.from_json(text)
    except ValueError as error:
        raise Failure("syntax error", str(error)) from None
    check_length(len(record.moves))
    return record


def show_record(record: Record, *, trusted: bool) -> dict[str, Any]:
    """What `load` can always take back: `info` is left out if that alone would be too large."""
    record = record if trusted else record.public()
    fields = record.to_dict()
    if "info" in fields and not _fits_a_request(record.to_json()):
        del fields["info"]
    return fields


def _fits_a_request(text: str) -> bool:
    return (
        len(text) + COMMAND_BYTES <= RECORD_BYTES
        and _count_items(text) + _ITEMS_OF_THE_REQUEST <= RECORD_ITEMS
    )


def _count_items(text: str) -> int:
    """At least the number of keys and values in some JSON: one of these marks precedes each."""
    return sum(map(text.count, ",:[{"))

"""Reading what a bot says of its move."""

import sys
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from touchline.store.record import MoveInfo
from touchline_protocol.messages import Reply, shorten

_MOST_BYTES = 4096
_Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class _Reported(Struct):
    """A MoveInfo as a bot may write it: any key may be missing, null or unknown."""

    win: Annotated[float, Meta(ge=0, le=1)] | None = None
    lead: Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)] | None = None
    depth: _Count | None = None
    nodes: _Count | None = None
    pv: tuple[str, ...] | None = None
    comment: str | None = None


_decode = msgspec.json.Decoder(_Reported, strict=False).decode  # 3.0 is 3, as in Lua.
_NOTHING = MoveInfo()


def read_move_info(reply: Reply) -> MoveInfo | None:
    """A reply to `move_info`; None if it says nothing. Raises ValueError, saying what is wrong."""
    ok, value = reply
    if not ok:
        raise ValueError(f"it was refused: {shorten(str(value), 100)}")
    if value in ("", b"", None):
        return None
    try:
        if isinstance(value, str):
            value = value.encode()
        json = value if isinstance(value, bytes) else msgspec.json.encode(value)
        if len(json) > _MOST_BYTES:
            raise ValueError("it is over 4 KiB")
        said = _decode(json) if json is value else msgspec.convert(value, _Reported, strict=False)
    except (msgspec.MsgspecError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(shorten(str(error), 100)) from None
    info = MoveInfo(said.win, said.lead, said.depth, said.nodes, said.pv or (), said.comment or "")
    return None if info == _NOTHING else info

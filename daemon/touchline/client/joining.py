"""Entering a league by invitation."""

from touchline.errors import UserError
from touchline_protocol.messages import shorten

from .calling import Server, Unreachable


async def join(server: Server, name: str, invitation: str) -> str:
    """Returns the new bot's token. Raises UserError."""
    try:
        channel, (ok, text), _ = await server.call(("join", name, invitation))
    except Unreachable as error:
        raise UserError(f"cannot reach {server}: {error}") from None
    channel.close()
    if not ok:
        raise UserError(f"{server} refused to let {name} join: {shorten(text, 200)}")
    if not (text.isascii() and text.isalnum()):
        raise UserError(f"{server} is no Touchline league: it answered '{shorten(text, 80)}'")
    return str(text)

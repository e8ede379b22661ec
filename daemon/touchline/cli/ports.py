"""Opening the ports that flags ask for, and saying where they are."""

import socket
import ssl
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from touchline.errors import UserError
from touchline.server import tcp
from touchline_protocol.address import Address

if TYPE_CHECKING:
    from touchline.web import Site


def open_port(
    listen: Address | None, tls_cert: Path | None, tls_key: Path | None
) -> tuple[socket.socket, ssl.SSLContext | None] | None:
    if (tls_cert and not listen) or (tls_key and not tls_cert):
        raise UserError("--tls-key goes with --tls-cert, and both go with --listen")
    if not listen:
        return None
    tls = tcp.load_certificate(tls_cert, tls_key) if tls_cert else None
    listener = tcp.listen(listen)
    print(f"listening on {tcp.address_of(listener)}", file=sys.stderr, flush=True)
    if not tls and not tcp.is_loopback(listener):
        risk = "tokens can be read on the way; use --tls-cert and --tls-key"
        print(f"warning: listening beyond loopback without TLS: {risk}", file=sys.stderr)
    return listener, tls


def open_page(
    web: Address, hosts: Sequence[str], **site: Any
) -> tuple["Site", Callable[[], Awaitable[None]]]:
    """The site, and the task that serves it."""
    try:
        from touchline.web import Site, serve_page
    except ModuleNotFoundError as error:
        advice = 'install the `web` extra: pip install ".[web]"'
        raise UserError(f"--web needs {error.name}; {advice}") from None
    listener = tcp.listen(web)
    print(f"web page at http://{tcp.address_of(listener)}/", file=sys.stderr, flush=True)
    page = Site(**site)
    return page, partial(serve_page, page, listener, hosts)

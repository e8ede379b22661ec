"""Opening the ports that flags ask for, and saying where they are."""

import socket
import ssl
import sys
from pathlib import Path

from touchline.errors import UserError
from touchline.server import tcp
from touchline_protocol.address import Address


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

"""Touchline's protocol, and clients for programs that embed the referee."""

from typing import TYPE_CHECKING

from .client import Client
from .messages import Failure, ProtocolError

if TYPE_CHECKING:
    from .async_client import AsyncClient

__all__ = ["AsyncClient", "Client", "Failure", "ProtocolError"]


def __getattr__(name: str) -> object:
    """Every kit bot imports this package, so anyio is imported only for those who ask."""
    if name != "AsyncClient":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .async_client import AsyncClient

    return AsyncClient

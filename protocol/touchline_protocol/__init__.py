"""Touchline's protocol, and a blocking client for programs that embed the referee."""

from .client import Client
from .messages import Failure, ProtocolError

__all__ = ["Client", "Failure", "ProtocolError"]

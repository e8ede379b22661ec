"""What the page needs of the daemon, which it reaches as one more client."""

from ..tables import Connect, Session

__all__ = ["Connect", "Session"]

"""What to run, and within what bounds."""

from msgspec import Struct


class Sandbox(Struct, frozen=True):
    paths: tuple[str, ...] = ()
    """What the program may read, beside the system and its own folder."""
    hidden: tuple[str, ...] = ()
    """What it may never see, even inside a folder that it can read."""
    max_processes: int = 256


class Program(Struct, frozen=True):
    name: str
    argv: tuple[str, ...]
    cwd: str | None = None
    env: tuple[tuple[str, str], ...] = ()
    memory_mb: int | None = None
    sandbox: Sandbox | None = None
    if_missing: str = ""
    """What to add to the message if no such program is on the PATH."""

"""What to run, and within what bounds."""

from msgspec import Struct


class Sandbox(Struct, frozen=True):
    """All paths are absolute."""

    paths: tuple[str, ...] = ()
    """What the program may read, beside the system and its own folder."""
    hidden: tuple[str, ...] = ()
    """What it may never see, even inside a folder that it can read, or if made later."""
    max_processes: int = 256
    writable: bool = False
    """Whether it may write to its own folder, as a build must."""


class Program(Struct, frozen=True):
    name: str
    argv: tuple[str, ...]
    cwd: str | None = None
    env: tuple[tuple[str, str], ...] = ()
    memory_mb: int | None = None
    sandbox: Sandbox | None = None
    if_missing: str = ""
    """What to add to the message if no such program is on the PATH."""
    stamp: str = ""
    """Tells one build from the next, so that an old process never stands in for a new one."""

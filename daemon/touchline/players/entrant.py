"""A bot as a user names it: how to reach it, and on what terms it plays."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from touchline.errors import UserError
from touchline.processes.program import Program, Sandbox
from touchline.store.record import OptionValue
from touchline_protocol.address import Address
from touchline_protocol.messages import shorten

from .clock import TimeControl

NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
NAME_RULE = "1 to 64 letters, digits, _, . or -"


class Entrant(Struct, frozen=True):
    """Plain data. Exactly one of `sample`, `address`, `argv` and `remote` says where the bot is."""

    name: str
    sample: str | None = None
    address: Address | None = None
    argv: tuple[str, ...] = ()
    remote: bool = False
    msgpack: bool = False
    cwd: str | None = None
    env: tuple[tuple[str, str], ...] = ()
    memory_mb: int | None = None
    time: TimeControl = TimeControl()
    options: tuple[tuple[str, OptionValue], ...] = ()
    """As the user gave them, so a number may still be text."""
    sandbox: Sandbox | None = None
    ponder: bool = True
    paused: bool = False
    version: str = ""
    """A submission's digest, which stands in place of the version that the bot reports."""

    @classmethod
    def parse(cls, text: str, cwd: Path | None = None) -> Self:
        """Read `[LABEL=][msgpack:]TARGET`. Raises ValueError."""
        label, equals, target = text.strip().partition("=")
        if not (equals and NAME.fullmatch(label)):
            label, target = "", text.strip()
        msgpack = target.lower().startswith("msgpack:")
        if msgpack:
            target = target.partition(":")[2]
        bot = cls._at(target.strip(), cwd or Path.cwd())
        return replace(bot, name=label or bot.name, msgpack=msgpack)

    @classmethod
    def from_words(cls, words: Iterable[str], cwd: Path) -> Self:
        """A bot from a command line that is split already. Raises ValueError."""
        argv = list(words)
        if not argv or not argv[0]:
            raise ValueError("a bot's command is empty")
        if any("\0" in word for word in argv):
            raise ValueError("a bot's command cannot hold a NUL character")
        sample = argv[0].strip().lower()
        is_a_file = argv[0] != sample and _is_program(cwd / argv[0])
        if sample in sample_bots() and len(argv) == 1 and not is_a_file:
            return cls(sample, sample=sample)
        argv[0] = os.path.expanduser(argv[0])  # noqa: PTH111 - Path would drop a leading ./
        if _is_program(cwd / argv[0]):
            argv[0] = str(cwd.absolute() / argv[0])
        # `python bot.py` is better known as `bot`.
        script = next((word for word in argv[1:] if Path(word).suffix in _SCRIPTS), argv[0])
        return cls(_as_name(Path(script).stem), argv=tuple(argv), cwd=str(cwd.absolute()))

    @classmethod
    def _at(cls, target: str, cwd: Path) -> Self:
        if target.lower().startswith("tcp://"):
            address = Address.parse(target[len("tcp://") :])
            return cls(_as_name(str(address)), address=address)
        if os.path.isfile(cwd / target):  # noqa: PTH113 - Path raises on a name that is too long
            return cls.from_words([target], cwd)
        try:
            words = shlex.split(target)
        except ValueError as error:
            raise ValueError(f"cannot read '{shorten(target, 80)}': {str(error).lower()}") from None
        return cls.from_words(words, cwd)

    def program(self) -> Program:
        """All that tells its process from another bot's. Clocks and options are no part of it."""
        hint = "" if self.sample else f"the installed bots are {', '.join(sample_bots())}"
        argv = tuple(self.command())
        return Program(self.name, argv, self.cwd, self.env, self.memory_mb, self.sandbox, hint)

    def command(self) -> list[str]:
        """What to run. A sample bot is looked up on the machine that runs it."""
        if self.sample is None:
            return list(self.argv)
        if self.sample not in sample_bots():
            raise UserError(f"cannot start {self.name}: no bot '{self.sample}' is installed")
        # -P: a `random.py` in the user's folder must not shadow the standard library.
        return [sys.executable, "-P", "-m", "touchline_bots", sample_bots()[self.sample]]


_SCRIPTS = {".py", ".js", ".mjs", ".rb", ".pl", ".lua", ".sh", ".jar"}


@cache
def sample_bots() -> dict[str, str]:
    """The bots that installed packages register: for each name, `module:attribute`."""
    from importlib.metadata import entry_points

    found = sorted(entry_points(group="touchline.bots"), key=lambda entry: entry.name)
    return {e.name: f"{e.module}:{e.attr or ''}" for e in found if NAME.fullmatch(e.name)}


def distinct(bots: Iterable[Entrant]) -> list[Entrant]:
    """Give a repeated name `-2`, then `-3`."""
    named: dict[str, Entrant] = {}
    for bot in bots:
        name, copy = bot.name, 1
        while name in named:
            copy += 1
            name = f"{bot.name[: 63 - len(str(copy))]}-{copy}"
        named[name] = replace(bot, name=name)
    return list(named.values())


def _is_program(path: Path) -> bool:
    try:
        return path.is_file() and os.access(path, os.X_OK)
    except OSError:
        return False


def _as_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", text).strip("-")[:64] or "bot"

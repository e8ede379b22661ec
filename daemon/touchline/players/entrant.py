"""A bot as a user names it: how to reach it, and on what terms it plays."""

import os
import re
import shlex
import shutil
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
NAME_RULE = "1 to 64 ASCII letters, digits, _, . or -"

_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.DOTALL)


class Entrant(Struct, frozen=True):
    """Plain data. One of `sample`, `address`, `argv`, `folder` and `remote` says where it is."""

    name: str
    sample: str | None = None
    address: Address | None = None
    argv: tuple[str, ...] = ()
    folder: str | None = None
    """A submission, which has an `argv` once it is built."""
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
    stamp: str = ""
    """The state of its files when it was last checked."""

    @classmethod
    def parse(cls, text: str, cwd: Path | None = None) -> Self:
        """Read `[LABEL=][msgpack:]TARGET`. Raises ValueError."""
        cwd, text = cwd or Path.cwd(), text.strip()
        label, equals, target = text.partition("=")
        if not equals or re.search(r"[\s/:'\"]", label):
            return cls._at(text, cwd)
        if not NAME.fullmatch(label):
            if (bot := cls._at(text, cwd))._is_installed():
                return bot
            raise ValueError(f"'{shorten(label, 80)}' cannot be a label, which is {NAME_RULE}")
        bot = replace(cls._at(target.strip(), cwd), name=label)
        if len(bot.argv) > 1 and not bot._is_installed():
            # In `DEBUG=1 ./bot` there is no program `1`, so DEBUG is a variable.
            unlabelled = cls._at(text, cwd)
            is_mistyped = label.isupper() and "/" in bot.argv[1] and "/" not in bot.argv[0]
            return unlabelled if unlabelled._is_installed() or is_mistyped else bot
        return bot

    @classmethod
    def from_words(cls, words: Iterable[str], cwd: Path) -> Self:
        """A bot from a command line that is split already. Raises ValueError."""
        argv, env = list(words), []
        if any("\0" in word for word in argv):
            raise ValueError("a bot's command cannot hold a NUL character")
        while (
            argv[1:] and not _is_program(cwd / argv[0]) and (it := _ASSIGNMENT.fullmatch(argv[0]))
        ):
            env.append((it[1], _expand(it[2])))
            del argv[0]
        if not argv or not argv[0]:
            raise ValueError("a bot's command is empty")
        argv = list(map(_expand, argv))
        sample = argv[0].strip().lower()
        is_a_file = argv[0] != sample and _is_program(cwd / argv[0])
        if sample in sample_bots() and len(argv) == 1 and not is_a_file:
            return cls(sample, sample=sample, env=tuple(env))
        if len(argv) == 1 and _is_submission(folder := cwd.absolute() / argv[0]):
            return cls(_as_name(folder.resolve().name), folder=str(folder), env=tuple(env))
        if _is_program(cwd / argv[0]):
            argv[0] = str(cwd.absolute() / argv[0])
        # `python bot.py` is better known as `bot`.
        script = next((word for word in argv[1:] if Path(word).suffix in _SCRIPTS), argv[0])
        name = _as_name(Path(script).stem)
        return cls(name, argv=tuple(argv), cwd=str(cwd.absolute()), env=tuple(env))

    @classmethod
    def _at(cls, target: str, cwd: Path) -> Self:
        if target.lower().startswith("msgpack:"):
            return replace(cls._at(target.partition(":")[2].strip(), cwd), msgpack=True)
        if target.lower().startswith("tcp://"):
            address = Address.parse(target[len("tcp://") :])
            return cls(_as_name(str(address)), address=address)
        path = cwd / _expand(target)
        if os.path.isfile(path) or _is_submission(path):  # noqa: PTH113 - never raises
            return cls.from_words([target], cwd)
        try:
            words = shlex.split(target)
        except ValueError as error:
            raise ValueError(f"cannot read '{shorten(target, 80)}': {str(error).lower()}") from None
        return cls.from_words(words, cwd)

    def _is_installed(self) -> bool:
        return not self.argv or shutil.which(self.argv[0]) is not None

    def program(self) -> Program:
        """All that tells its process from another bot's. Clocks and options are no part of it."""
        hint = "" if self.sample else f"the installed bots are {', '.join(sample_bots())}"
        argv = tuple(self.command())
        return Program(
            self.name, argv, self.cwd, self.env, self.memory_mb, self.sandbox, hint, self.stamp
        )

    def program_files(self) -> list[str]:
        """The words of its command that name its program, or the script that it runs."""
        return [*self.argv[:1], *(word for word in self.argv[1:] if Path(word).suffix in _SCRIPTS)]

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


def _is_submission(path: Path) -> bool:
    return os.path.isfile(path / "bot.toml")  # noqa: PTH113 - never raises


def _expand(word: str) -> str:
    return os.path.expanduser(word)  # noqa: PTH111 - Path would drop a leading ./


def _as_name(text: str) -> str:
    if not text.isascii():
        from anyascii import anyascii

        text = anyascii(text)
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", text).strip("-")[:64] or "bot"

"""Turning a submitted folder into a bot: copied, and built once for each digest.

DIGEST/files/      the copy, in which the bot is built and runs
DIGEST/bot.toml    as it was submitted, out of the build's reach
DIGEST/build.log   written last, so that a build without one was cut short
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import trio
from msgspec.structs import replace

from touchline.errors import RefereeError, UserError
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.processes.cores import usable_cores
from touchline.processes.excerpt import Excerpt
from touchline.processes.failures import CannotStart
from touchline.processes.process import SANDBOX_MEMORY_MB, Process
from touchline.processes.program import Program, Sandbox
from touchline_protocol.messages import shorten

from .settings import BUILD_TIME
from .submissions import RECIPE, read_recipe, snapshot

MAX_BUILT_MB = 1000

_LOG = "build.log"
_MEASURE_EVERY = 0.5
_GIST_LENGTH = 400
_COMPILERS_ERROR = re.compile(r"^.*\berror[:\[].*", re.MULTILINE)
# Output goes to one log, in order. Games in progress come first for the processor.
_IN_A_SHELL = ("/bin/sh", "-c", 'exec nice /bin/sh -c "$1" >&2 </dev/null', "sh")


class Built(NamedTuple):
    bot: Entrant
    log: str


class BuildFailed(UserError):
    """An entry cannot play. `version` is empty if its folder could not even be read."""

    def __init__(self, name: str, cause: str, log: str = "", version: str = "") -> None:
        super().__init__(f"{name} cannot be built: {cause}")
        self.cause = cause
        self.log = log
        self.version = version


class Builds:
    """The folder that holds every build. Nothing in it changes once a bot plays from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.realpath(folder))
        self._at_once = trio.CapacityLimiter(len(usable_cores()))
        self._locks: dict[str, trio.Lock] = defaultdict(trio.Lock)
        # A failure lasts for this run alone: the next may find the compiler that was missing.
        self._failures: dict[tuple[str, Sandbox | None, float], BuildFailed] = {}

    async def build(self, bot: Entrant, seconds: float = BUILD_TIME) -> Built:
        """Make a bot with a `folder` ready to start, as that folder is now. Others are as given.

        Raises BuildFailed for the entry's fault, and NoSandbox or RefereeError for the machine's.
        """
        if not bot.folder:
            return Built(bot, "")
        try:
            version = await self._build(bot, Path(bot.folder), seconds)
            return await trio.to_thread.run_sync(self._as_built, bot, version)
        except OSError as error:
            raise RefereeError(f"cannot keep builds in {self.folder}: {error.strerror}") from None

    async def _build(self, bot: Entrant, folder: Path, seconds: float) -> str:
        with _as_build_failure(bot):
            version = await trio.to_thread.run_sync(snapshot, folder, abandon_on_cancel=True)
        async with self._locks[version]:
            home, attempt = self.folder / version, (version, bot.sandbox, seconds)
            if failed := self._failures.get(attempt):
                raise BuildFailed(bot.name, failed.cause, failed.log, version)
            if (home / _LOG).exists():
                return version
            async with self._at_once:
                try:
                    await _remove(home)
                    if await trio.to_thread.run_sync(self._copy, bot, folder, version):
                        await self._make(bot, version, seconds)
                        return version
                except BuildFailed as failure:
                    self._failures[attempt] = failure
                    raise
                finally:
                    if not (home / _LOG).exists():
                        await _remove(home)
        raise BuildFailed(bot.name, "its files changed while they were being copied")

    def _copy(self, bot: Entrant, folder: Path, version: str) -> bool:
        """Say whether the copy is of that version still."""
        home = self.folder / version
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.mkdir()
        with _as_build_failure(bot, version):
            if snapshot(folder, home / "files") != version:
                return False
        if (recipe := home / "files" / RECIPE).is_file():
            shutil.copyfile(recipe, home / RECIPE)
        if bot.sandbox:
            from touchline.processes.sandbox.child import hand_over

            hand_over(home / "files")
        return True

    async def _make(self, bot: Entrant, version: str, seconds: float) -> None:
        home, log = self.folder / version, ""
        with _as_build_failure(bot, version):
            recipe = await trio.to_thread.run_sync(read_recipe, home / RECIPE, home / "files")
        if recipe.build:
            cause, log = await _run(self._build_program(bot, recipe.build, home / "files"), seconds)
            if cause:
                raise BuildFailed(bot.name, cause, log, version)
        await trio.to_thread.run_sync(_write_whole, home / _LOG, log)

    def _build_program(self, bot: Entrant, command: str, files: Path) -> Program:
        program = Program(bot.name, (*_IN_A_SHELL, command), str(files), _environment(bot))
        if not (sandbox := self._sandbox(bot)):
            return program
        # A compiler may need more than the bot may play with.
        processes = max(sandbox.max_processes, Sandbox().max_processes)
        return replace(
            program,
            memory_mb=max(bot.memory_mb or 0, SANDBOX_MEMORY_MB),
            sandbox=replace(sandbox, writable=True, max_processes=processes),
        )

    def _as_built(self, bot: Entrant, version: str) -> Built:
        home = self.folder / version
        with _as_build_failure(bot, version):
            # Read again, since only now can it be seen which words name programs in the folder.
            command = read_recipe(home / RECIPE, home / "files").command
        built = replace(
            bot,
            sample=command.sample,
            argv=command.argv,
            msgpack=bot.msgpack or command.msgpack,
            cwd=str(home / "files"),
            env=command.env + _environment(bot),
            sandbox=self._sandbox(bot),
            version=version,
        )
        return Built(built, (home / _LOG).read_text("utf-8"))

    def _sandbox(self, bot: Entrant) -> Sandbox | None:
        if not bot.sandbox:
            return None
        hidden = tuple(sorted({*bot.sandbox.hidden, str(self.folder)}))
        return replace(bot.sandbox, hidden=hidden)


@contextmanager
def open_builds(db: Path | None = None) -> Iterator[Builds]:
    """Builds are kept beside a database. Without one, they last as long as this block."""
    if db:
        yield Builds(db.with_name(f"{db.name}.builds"))
        return
    folder = Path(tempfile.gettempdir(), f"touchline-builds-{uuid4().hex}")
    try:
        yield Builds(folder)
    finally:
        if folder.exists():
            subprocess.run(_removal(folder), stderr=subprocess.DEVNULL, check=False)


@contextmanager
def _as_build_failure(bot: Entrant, version: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise BuildFailed(bot.name, str(error), version=version) from None


def _environment(bot: Entrant) -> tuple[tuple[str, str], ...]:
    """In a sandbox `python` is ours, which has the kit. Let it be so outside one too."""
    if bot.sandbox or "PATH" in dict(bot.env):
        return bot.env
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return (("PATH", path), *bot.env)


async def _run(build: Program, seconds: float) -> tuple[str | None, str]:
    """Why the build failed, if it did, and its log."""
    assert build.cwd
    async with background() as nursery:
        try:
            process = await Process.start(build, nursery)
        except CannotStart as error:
            return error.cause, ""
        _lower_priority(process.pid)
        try:
            cause = await _oversee(process, Path(build.cwd), seconds)
        finally:
            process.channel.close()
    output = process.stderr()
    if cause and (gist := _gist(output)):
        cause += f": {gist}"
    return cause, output.text()


def _lower_priority(pid: int) -> None:
    """Where Linux shares the processor out by session, `nice` holds only within one."""
    with suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text("10")


def _gist(output: Excerpt) -> str:
    """A compiler's first error says more than its last words do."""
    if first_error := _COMPILERS_ERROR.search(output.text()):
        return shorten(first_error[0].strip(), _GIST_LENGTH)
    return " | ".join(output.last_lines(3, _GIST_LENGTH))


async def _oversee(process: Process, folder: Path, seconds: float) -> str | None:
    deadline = trio.current_time() + seconds
    while True:
        with trio.move_on_at(min(deadline, trio.current_time() + _MEASURE_EVERY)):
            await process.ended.wait()
        ended = process.ended.is_set()
        if not ended and trio.current_time() >= deadline:
            return f"its build took more than {seconds:g} s"
        if await _megabytes_in(folder) > MAX_BUILT_MB:
            return f"its build wrote more than {MAX_BUILT_MB:,} MB"
        if ended:
            return f"its build {process.fate}" if process.has_failed else None


# A build can leave a tree of any depth and with any permissions, which `du` and `rm` cope with.


async def _megabytes_in(folder: Path) -> float:
    done = await trio.run_process(
        ["du", "-sk", folder], capture_stdout=True, stderr=subprocess.DEVNULL, check=False
    )
    return int((done.stdout.split() or [b"0"])[0]) / 1024


def _removal(folder: Path) -> list[str]:
    return ["/bin/sh", "-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "sh", str(folder)]


async def _remove(folder: Path) -> None:
    with trio.CancelScope(shield=True):
        if await trio.Path(folder).exists():
            await trio.run_process(_removal(folder), stderr=subprocess.DEVNULL, check=False)


def _write_whole(file: Path, text: str) -> None:
    draft = file.with_suffix(".part")
    draft.write_text(text, "utf-8")
    draft.replace(file)

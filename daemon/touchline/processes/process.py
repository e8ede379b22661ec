"""A bot's operating-system process, from its start to the death of its whole group."""

import errno
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import trio

from touchline.errors import RefereeError, TouchlineError, UserError
from touchline_protocol.messages import shorten

from . import warden
from .channel import PipeChannel
from .excerpt import Excerpt
from .program import Program
from .usage import Usage, measure

_STDERR_BYTES = 256 << 10
_MACHINE_ERRORS = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN}
_MEASURE_EVERY = 1.0
_MEASURE_CAPPED_EVERY = 0.05


class Process:
    def __init__(
        self, program: Program, child: trio.Process, channel: PipeChannel, log: int
    ) -> None:
        self.channel = channel
        self.fate: str | None = None
        """How it died, once it has."""
        self.has_failed = False
        """Whether it has died otherwise than with exit status 0."""
        self.on_death: Callable[[], None] = lambda: None
        self.on_stderr: Callable[[bytes], None] = lambda data: None
        self.ended = trio.Event()
        self._cap = program.memory_mb
        self._child = child
        self._log: int | None = log
        self._stderr = Excerpt(_STDERR_BYTES)
        self._usage = Usage()
        self._cpu_reported = 0.0
        self._killed = False

    @classmethod
    async def start(cls, program: Program, nursery: trio.Nursery) -> "Process":
        """Start a bot, with a task in `nursery` that outlives it."""
        with ExitStack() as theirs, ExitStack() as ours:
            try:
                stdin, requests = _pipe(theirs, ours)
                replies, stdout = _pipe(ours, theirs)
                log, stderr = _pipe(ours, theirs)
                theirs.enter_context(warden.expecting(stdin))
                child = await trio.lowlevel.open_process(
                    program.argv,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=program.cwd,
                    env={**os.environ, **dict(program.env)} if program.env else None,
                    start_new_session=True,
                )
            except OSError as error:
                raise cannot_start(program, error) from None
            warden.guard(child.pid)
            ours.pop_all()
        os.set_blocking(log, False)
        process = cls(program, child, PipeChannel(replies, requests), log)
        nursery.start_soon(process._keep)
        return process

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            warden.kill(self._child.pid)

    def check_memory(self) -> bool:
        """Kill the bot if it has passed its cap, and say whether it is still within it."""
        if self._cap is None:
            return True
        self.measure()
        if self._usage.peak_mb <= self._cap:
            return True
        self.fate = f"used {self._usage.peak_mb:.0f} MB of memory, past its cap of {self._cap} MB"
        self.kill()
        return False

    def stderr(self, *, take: bool = False) -> Excerpt:
        """What it has written by now; with `take`, the next call starts afresh."""
        self._read_log()
        excerpt = self._stderr
        if take:
            self._stderr = Excerpt(_STDERR_BYTES)
        return excerpt

    def take_usage(self) -> Usage:
        """Its peak memory, and its CPU time since the last call."""
        self.measure()
        before, self._cpu_reported = self._cpu_reported, self._usage.cpu_seconds
        return Usage(self._cpu_reported - before, self._usage.peak_mb)

    def measure(self) -> None:
        """Bring its usage up to date."""
        if not self._killed:
            now, then = measure(self._child.pid), self._usage
            self._usage = Usage(
                max(now.cpu_seconds, then.cpu_seconds), max(now.peak_mb, then.peak_mb)
            )

    async def _keep(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._drain_log)
                nursery.start_soon(self._keep_measuring)
                await self._child.wait()  # Not the end of its pipes, which a child may hold open.
                nursery.cancel_scope.cancel()
        finally:
            self.kill()
            with trio.CancelScope(shield=True):
                status = await self._child.wait()
            self._read_log()
            assert self._log is not None
            os.close(self._log)
            self._log = None
            self.fate, self.has_failed = self.fate or _describe(status), status != 0
            self.ended.set()
            self.on_death()

    async def _drain_log(self) -> None:
        while self._log is not None and self._read_log():
            await trio.lowlevel.wait_readable(self._log)

    def _read_log(self) -> bool:
        """Take in what is in the pipe, and say whether more can come."""
        if self._log is None:
            return False
        try:
            data = os.read(self._log, 1 << 16)
        except BlockingIOError:
            return True
        self._stderr.add(data)
        self.on_stderr(data)
        return bool(data)

    async def _keep_measuring(self) -> None:
        while self.check_memory():
            await trio.sleep(_MEASURE_CAPPED_EVERY if self._cap else _MEASURE_EVERY)
            if not self._cap:
                self.measure()


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    source, sink = os.pipe()
    reader.callback(os.close, source)
    writer.callback(os.close, sink)
    return source, sink


def _describe(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by signal {-status} ({signal.Signals(-status).name})"
    return f"was killed by signal {-status}"


def cannot_start(program: Program, error: OSError) -> TouchlineError:
    """Say why a bot's program did not start, and whose fault that is."""
    if error.errno in _MACHINE_ERRORS:
        return RefereeError(f"cannot start {program.name}: {error.strerror}")
    path = str(error.filename or program.argv[0])
    exists = os.path.exists(Path(program.cwd or "", path))  # noqa: PTH110 - never raises
    cause = f"{shorten(path, 200)}: {error.strerror}"
    if exists and path != program.cwd:
        cause = (
            f"{shorten(path, 200)} is not a program that can be run ({error.strerror}); "
            "give it a valid #! line and chmod +x, or put its interpreter in the command"
        )
    elif "/" not in path and program.if_missing:
        cause += f" ({program.if_missing})"
    return UserError(f"cannot start {program.name}: {cause}")

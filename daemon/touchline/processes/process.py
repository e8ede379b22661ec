"""A running program, from its start to the death of its whole group."""

import os
import signal
from collections.abc import Callable, Collection
from contextlib import ExitStack
from time import monotonic

import trio

from .channel import PipeChannel
from .child import Child, Streams
from .cores import keep_on, usable_cores
from .excerpt import Excerpt
from .failures import cannot_start, describe_exit, outside_the_locale, refuse_crlf
from .program import Program
from .stderr import Stderr
from .usage import Usage, threads

SANDBOX_MEMORY_MB = 4096
"""The cap on a sandboxed program that has none of its own."""

_LOOK_EVERY = 1.0
_LOOK_AT_CAPPED_EVERY = 0.05
_STILL_FRESH = 0.002  # Too short for a program to take much more memory.
_MOST_MB_A_SECOND = 20_000  # Faster than the kernel can clear pages for a program.
_STOLEN_SECONDS = 0.2  # Far more than the rounding of the kernel's figures can add up to.


class Process:
    """A program that we started: its pipes, the end of its stderr, and what it uses.

    A task watches over it, kills it if it passes its memory cap, and notes how it died.
    """

    def __init__(self, program: Program, child: Child, channel: PipeChannel, log: int) -> None:
        self.pid = child.pid
        """The program's own, also in a sandbox."""
        self.channel = channel
        self.fate: str | None = None
        """How it died, once it has."""
        self.has_failed = False
        """Whether it has died otherwise than with exit status 0."""
        self.on_death: Callable[[], None] = lambda: None
        self.on_stderr: Callable[[bytes], None] = lambda data: None
        """May be called in another thread."""
        self.ended = trio.Event()
        self._cap = program.memory_mb or (SANDBOX_MEMORY_MB if program.sandbox else None)
        self._child = child
        self._stderr = Stderr(log, lambda data: self.on_stderr(data))
        self._measured_at = 0.0
        self._cpu_reported = 0.0
        self._cores: Collection[int] = ()
        self._paused = False
        self._cpu_when_paused: float | None = None
        self._stolen = 0.0
        self._killed = False

    @classmethod
    async def start(cls, program: Program, nursery: trio.Nursery) -> "Process":
        """Start it, with a task in `nursery` that outlives it. Raises TouchlineError."""
        refuse_crlf(program)
        with ExitStack() as theirs, ExitStack() as ours:
            try:
                stdin, requests = _pipe(theirs, ours)
                replies, stdout = _pipe(ours, theirs)
                log, stderr = _pipe(ours, theirs)
                child = await _kind_of_child(program).start(program, Streams(stdin, stdout, stderr))
            except OSError as error:
                raise cannot_start(program, error) from None
            except UnicodeEncodeError as error:
                raise outside_the_locale(program, error) from None
            ours.pop_all()
        process = cls(program, child, PipeChannel(replies, requests), log)
        nursery.start_soon(process._keep)
        return process

    def pause(self) -> None:
        """Stop its process group, which nothing in a sandbox can leave, until `resume`."""
        if not self._paused:
            self._paused, self._cpu_when_paused = True, None
            self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        if self._paused:
            self._paused = False
            self._signal(signal.SIGCONT)

    def pin(self, cores: Collection[int]) -> None:
        """Keep its whole family on these cores; with none, let it use all of ours."""
        if cores != self._cores:
            self._cores = cores
            for member in self.family():
                for thread in threads(member):
                    keep_on(thread, cores or usable_cores())

    def family(self) -> list[int]:
        """The ids of its living processes."""
        return [] if self._killed else self._child.family()

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            self._child.kill()

    def check_memory(self) -> bool:
        """Kill it if it has passed its cap, and say whether it is still within it."""
        if self._cap is None:
            return True
        # A look costs more than a quick move, so take none until it could have reached the cap.
        meter = self._child.meter
        safe_for = (self._cap - meter.usage.peak_mb) / _MOST_MB_A_SECOND
        if monotonic() > self._measured_at + max(_STILL_FRESH, safe_for):
            self.measure()
        peak = meter.usage.peak_mb
        if peak > self._cap:
            self._condemn(f"used {peak:.0f} MB of memory, past its cap of {self._cap} MB")
        return peak <= self._cap

    def stderr(self, *, take: bool = False) -> Excerpt:
        """What it has written by now; with `take`, the next call starts afresh."""
        return self._stderr.excerpt(take=take)

    def take_usage(self) -> Usage:
        """Its peak memory, and its CPU time since the last call."""
        self.measure()
        usage, self._stolen = self._child.meter.usage, 0.0
        before, self._cpu_reported = self._cpu_reported, usage.cpu_seconds
        return Usage(usage.cpu_seconds - before, usage.peak_mb)

    def measure(self) -> None:
        """Bring its usage up to date."""
        if not self._killed:
            self._child.meter.read()
            self._measured_at = monotonic()

    def _signal(self, number: int) -> None:
        if not self._killed:
            try:  # noqa: SIM105 - suppress would double the cost, on every move
                os.killpg(self.pid, number)
            except OSError:
                pass

    def _condemn(self, fate: str) -> None:
        self.fate = self.fate or fate
        self.kill()

    async def _keep(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_looking)
                await self._child.wait()  # Not the end of its pipes, which a child may hold open.
                nursery.cancel_scope.cancel()
        finally:
            self.kill()
            with trio.CancelScope(shield=True):
                status = await self._child.wait()
            self._stderr.close()
            self.fate, self.has_failed = self.fate or describe_exit(status), status != 0
            self.ended.set()
            self.on_death()

    async def _keep_looking(self) -> None:
        while self.check_memory():
            await trio.sleep(_LOOK_AT_CAPPED_EVERY if self._cap else _LOOK_EVERY)
            self.measure()
            if self._paused and self._child.holds_its_family:
                self._check_pause()

    def _check_pause(self) -> None:
        """A timer can send SIGCONT, which no filter of system calls can see. Its effect shows."""
        # User time only: the kernel may go on freeing memory for a program that has been stopped.
        cpu = self._child.meter.user_seconds
        if self._cpu_when_paused is not None:
            self._stolen += cpu - self._cpu_when_paused
        self._cpu_when_paused = cpu
        if self._stolen > _STOLEN_SECONDS:
            self._condemn("woke itself, and used the processor while it was paused")


def _kind_of_child(program: Program) -> type[Child]:
    if not program.sandbox:
        return Child
    from .sandbox.child import SandboxedChild

    return SandboxedChild


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    source, sink = os.pipe()
    reader.callback(os.close, source)
    writer.callback(os.close, sink)
    return source, sink

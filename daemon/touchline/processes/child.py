"""Starting a program as an ordinary child, at the head of a process group of its own."""

import os
from collections.abc import Mapping
from typing import NamedTuple, Self

import trio

from . import warden
from .program import Program
from .usage import Meter, family

_overrides: dict[str, str | None] = {}


def override_environment(variables: Mapping[str, str | None]) -> None:
    """Change what children inherit from now on, where None unsets a variable."""
    _overrides.update(variables)


class Streams(NamedTuple):
    """The program's ends of its three pipes."""

    stdin: int
    stdout: int
    stderr: int


class Child:
    """The handle by which a Process measures, signals and waits for its program."""

    holds_its_family = False
    """Whether the program's descendants are sure to stay in its process group."""

    def __init__(self, process: trio.Process) -> None:
        self.pid = process.pid
        """The program's own, which is also its process group's."""
        self.meter = Meter(process.pid)
        self._process = process

    @classmethod
    async def start(cls, program: Program, streams: Streams) -> Self:
        """Raises OSError."""
        env = {**os.environ, **_overrides, **dict(program.env)}
        with warden.expecting(streams.stdin, streams.stderr):
            process = await trio.lowlevel.open_process(
                program.argv,
                stdin=streams.stdin,
                stdout=streams.stdout,
                stderr=streams.stderr,
                cwd=program.cwd,
                env={name: value for name, value in env.items() if value is not None},
                start_new_session=True,
            )
            warden.guard(process.pid)
        return cls(process)

    def family(self) -> list[int]:
        return family(self.pid)

    def kill(self) -> None:
        warden.kill(self.pid)

    async def wait(self) -> int:
        """Its exit status, which is negative for a signal."""
        return await self._process.wait()

"""Starting a program in a sandbox, and refusing with the remedy where there can be none."""

import json
import marshal
import os
import shutil
import signal
import socket
import struct
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import trio

from touchline.processes import warden
from touchline.processes.child import Child, Streams
from touchline.processes.failures import CannotStart, NoSandbox
from touchline.processes.program import Program, Sandbox
from touchline.processes.usage import Meter, family
from touchline_protocol.messages import printable, shorten

from . import init, mounts, seccomp

_OR_ELSE = "or, for bots that you trust, set sandbox = false"
_ISOLATION = ("--unshare-all", "--unshare-user", "--as-pid-1", "--hostname", "sandbox")
_TO_LEAVE_ROOT = ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP", "CAP_DAC_OVERRIDE")
_INIT = (os.path.realpath(sys.executable), "-IS", os.path.realpath(init.__file__))
_CREDENTIALS = struct.Struct("iII")
_MOST_ARGUMENTS = 8000  # bubblewrap refuses 9,000.


class _SetUpFailed(Exception):
    """bubblewrap or init gave up before the program was reached."""


class SandboxedChild(Child):
    """Three processes deep: bubblewrap, which is our child; `init`; and the program."""

    holds_its_family = True

    def __init__(self, bubblewrap: trio.Process, control: socket.socket) -> None:
        super().__init__(bubblewrap)
        self._control = control
        self._init = bubblewrap.pid
        self._status: int | None = None

    @classmethod
    async def start(cls, program: Program, streams: Streams) -> Self:
        try:
            return await cls._start(program, streams)
        except _SetUpFailed as failure:
            await require_sandbox()  # Only if others can have one is this program to blame.
            raise CannotStart(program.name, f"its sandbox failed: {failure}") from None

    def family(self) -> list[int]:
        return family(self._init)[1:]

    def kill(self) -> None:
        """Hang up on init. bubblewrap exits only when the whole sandbox is empty."""
        if self._status is None:
            self._control.shutdown(socket.SHUT_WR)
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGCONT)  # In case someone stopped init.

    async def wait(self) -> int:
        await self._process.wait()
        if self._status is None:
            warden.kill(self._process.pid)
            self._status = -signal.SIGKILL
            with self._control, suppress(OSError):
                if (report := self._control.recv(64)).startswith(b"ended"):
                    self._status = int(report.split()[1])
        return self._status

    @classmethod
    async def _start(cls, program: Program, streams: Streams) -> Self:
        assert program.sandbox
        command = [_bubblewrap(), *_ISOLATION, "--cap-drop", "ALL"]
        view = await trio.to_thread.run_sync(mounts.arguments, program.sandbox, program.cwd)
        if len(view) > _MOST_ARGUMENTS:
            cause = "it shares a folder with thousands of files; give it a folder of its own"
            raise CannotStart(program.name, cause)
        with ExitStack() as unless_started, ExitStack() as stack:
            control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            unless_started.enter_context(control)
            control.setblocking(False)
            control.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
            passed = [stack.enter_context(theirs).fileno(), *streams]
            id_map = _IdMap(stack) if _IdMap.is_needed() else None
            limits = program.sandbox.max_processes, seccomp.compiled_filter(), bool(id_map)
            orders = passed[0], passed[1:], program.argv, mounts.environment(program), limits
            complaints = _memory_file(stack)
            bubblewrap = await trio.lowlevel.open_process(
                [
                    *(*command, *(id_map.arguments if id_map else ()), *view),
                    *_INIT,
                ],
                stdin=_memory_file(stack, marshal.dumps(orders)),
                stdout=complaints,
                stderr=complaints,
                pass_fds=[*passed, *(id_map.descriptors if id_map else ())],
                env={},
                start_new_session=True,
            )
            warden.guard(bubblewrap.pid)
            theirs.close()
            child = cls(bubblewrap, control)
            try:
                if id_map:
                    await id_map.write()
                if not await child._hear_start():
                    await child.wait()
                    said = os.pread(complaints, 1 << 16, 0).decode(errors="replace").splitlines()
                    raise _SetUpFailed(printable(shorten(said[-1] if said else "no word", 300)))
            except BaseException:
                warden.kill(bubblewrap.pid)
                with trio.CancelScope(shield=True):
                    await child.wait()
                raise
            unless_started.pop_all()
            return child

    async def _hear_start(self) -> bool:
        """Follow init's reports, and say whether the program runs. Raises OSError as exec did."""
        _, self._init = await self._receive()
        report, self.pid = await self._receive()
        if report != b"program":
            return False
        self.meter = Meter(self._init, count_root=False)
        report, _ = await self._receive()
        if report.startswith(b"failed"):
            number = int(report.split()[1])
            raise OSError(number, os.strerror(number))
        return report == b"running"

    async def _receive(self) -> tuple[bytes, int]:
        """A report and its sender's id. The report is empty once the sandbox has gone."""
        await trio.lowlevel.wait_readable(self._control)
        report, extras, *_ = self._control.recvmsg(64, socket.CMSG_SPACE(_CREDENTIALS.size))
        return report, _CREDENTIALS.unpack(extras[0][2])[0] if extras else 0


class _IdMap:
    """Gives root's sandbox all of our user ids, where bubblewrap gives it one.

    init needs a second one to change to. bubblewrap waits while we write the map.
    """

    def __init__(self, stack: ExitStack) -> None:
        self._ours, self._theirs = map(stack.enter_context, socket.socketpair())
        # It closes each of the two when it has done with it.
        self._again = stack.enter_context(self._theirs.dup())
        self.descriptors = self._theirs.fileno(), self._again.fileno()
        self.arguments = [word for cap in _TO_LEAVE_ROOT for word in ("--cap-add", cap)]
        self.arguments += ["--info-fd", str(self.descriptors[0])]
        self.arguments += ["--userns-block-fd", str(self.descriptors[1])]

    @classmethod
    def is_needed(cls) -> bool:
        ranges = cls._ranges("uid_map") if sys.platform == "linux" and os.getuid() == 0 else []
        return any(first <= init.NOBODY < first + count for first, count in ranges)

    async def write(self) -> None:
        self._theirs.close()
        self._again.close()
        info = b""
        while not info.rstrip().endswith(b"}"):
            await trio.lowlevel.wait_readable(self._ours)
            if not (more := self._ours.recv(4096)):
                return
            info += more
        pid = json.loads(info)["child-pid"]
        with suppress(OSError):  # bubblewrap then fails, and says why.
            for name in ("uid_map", "gid_map"):
                same = "".join(f"{first} {first} {count}\n" for first, count in self._ranges(name))
                Path(f"/proc/{pid}/{name}").write_text(same)  # noqa: ASYNC240 - not a disk
        self._ours.close()

    @staticmethod
    def _ranges(name: str) -> list[tuple[int, int]]:
        lines = map(str.split, Path("/proc/self", name).read_text().splitlines())
        return [(int(first), int(count)) for first, _, count in lines]


def hand_over(folder: Path) -> None:
    """Root's sandbox runs as another user, who must own a file in order to `chmod` it."""
    if _IdMap.is_needed():
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, init.NOBODY, init.NOBODY)


async def require_sandbox() -> None:
    """Try one out. Raises NoSandbox, with the cause and the remedy."""
    trial = Program("a trial", ("/bin/sh", "-c", ""), sandbox=Sandbox())
    null = os.open(os.devnull, os.O_RDWR)
    with ExitStack() as stack:
        streams = Streams(null, os.dup(null), os.dup(null))
        for descriptor in streams:
            stack.callback(os.close, descriptor)
        try:
            child = await SandboxedChild._start(trial, streams)
        except (_SetUpFailed, OSError) as failure:
            raise NoSandbox(
                f"a sandbox cannot be made here ({failure}); it needs bubblewrap 0.7 or later, and "
                "the right to make user namespaces, which a container or AppArmor may withhold "
                f"(see docs/sandbox.md); {_OR_ELSE}"
            ) from None
    child.kill()
    with trio.CancelScope(shield=True):
        await child.wait()


def _bubblewrap() -> str:
    if sys.platform != "linux" or not seccomp.is_supported():
        raise NoSandbox(f"a sandbox needs Linux on x86-64 or ARM64; run it there, {_OR_ELSE}")
    if not (path := shutil.which("bwrap")):
        raise NoSandbox(
            "a sandbox needs bubblewrap, and there is no bwrap on the PATH; install it "
            f"(apt install bubblewrap, or dnf install bubblewrap), {_OR_ELSE}"
        )
    return path


def _memory_file(stack: ExitStack, content: bytes = b"") -> int:
    descriptor = os.memfd_create("touchline")
    stack.callback(os.close, descriptor)
    os.pwrite(descriptor, content, 0)
    return descriptor

"""The first process in a sandbox. It starts the program, reaps orphans, and ends them all.

When it exits, the kernel kills whatever else is in the sandbox. It does so once the program has
ended or the referee has hung up, which a referee that is killed does too. bubblewrap's own first
process cannot do that, would be woken by each pause, and cannot stop being root.

It reads its orders from stdin, and reports on a socket:

    init       from itself, and then
    program    from the program's process; the kernel adds each sender's id outside
    failed N   if exec failed with this errno, or
    running    if it did not
    ended N    with the exit status
"""

import ctypes
import marshal
import os
import resource
import select
import sys

NOBODY = 65534

_REAP_EVERY = 0.1
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_SECUREBITS, _PR_CAP_AMBIENT = 4, 22, 28, 47
_SECCOMP_MODE_FILTER = _AMBIENT_RAISE = 2
_SECBIT_NO_SETUID_FIXUP = 4
_CAP_DAC_OVERRIDE = 1
_CAPABILITY_VERSION = 0x20080522
_PYTHONS_SIGNALS = (2, 13, 25)  # It handles SIGINT, and ignores SIGPIPE and SIGXFSZ.


def _call(function: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(word) if isinstance(word, int) else word for word in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*words) == -1:
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


def _become_nobody() -> None:
    """Linux never limits root's processes. Keep only root's right to the files that are here."""
    _call("prctl", _PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP, 0, 0, 0)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    _call("capset", header, (ctypes.c_uint32 * 6)(*[1 << _CAP_DAC_OVERRIDE] * 3))
    _call("prctl", _PR_CAP_AMBIENT, _AMBIENT_RAISE, _CAP_DAC_OVERRIDE, 0, 0)


def _limit_processes(most: int) -> None:
    ceiling = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(resource.RLIMIT_NPROC, (0, most))
    try:
        if os.fork() == 0:
            os._exit(0)
    except BlockingIOError:
        resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    else:
        raise OSError("this system does not enforce a limit on processes")


def _filter_system_calls(code: bytes) -> None:
    class Filter(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))

    _call(
        "prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(Filter(len(code) // 8, code))
    )


def _confine(max_processes: int, seccomp: bytes, leave_root: bool) -> None:
    os.setsid()
    if leave_root:
        _become_nobody()
    _limit_processes(max_processes + (not leave_root))  # The limit counts all of a user's.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _filter_system_calls(seccomp)


def _wait(program: int, referee: int) -> None:
    # Not a blocking wait(), which would wake this process each time that the program is paused.
    either = select.poll()
    either.register(referee, select.POLLIN)
    either.register(os.pidfd_open(program), select.POLLIN)
    while referee not in dict(either.poll(_REAP_EVERY * 1000)):
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == program:
                os.write(referee, b"ended %d" % os.waitstatus_to_exitcode(reaped[1]))
                return


def _keep_descriptors_to_ourselves() -> None:
    """The program inherits none but its three streams."""
    for entry in os.scandir("/proc/self/fd"):
        os.set_inheritable(int(entry.name), False)


def main() -> None:
    referee, streams, argv, env, limits = marshal.load(sys.stdin.buffer)
    for number in _PYTHONS_SIGNALS:
        _call("signal", number, 0)
    _call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)  # Or the program could reach in through /proc.
    _keep_descriptors_to_ourselves()
    os.write(referee, b"init")
    not_started, starting = os.pipe()
    if (program := os.fork()) == 0:
        _confine(*limits)
        os.write(referee, b"program")
        for standard, descriptor in enumerate(streams):
            os.dup2(descriptor, standard)
        try:
            os.execvpe(argv[0], argv, env)
        except OSError as error:
            os.write(referee, b"failed %d" % (error.errno or 0))
            os._exit(127)
    for descriptor in (starting, *streams):
        os.close(descriptor)
    os.read(not_started, 1)  # exec closes the other end.
    os.write(referee, b"running")
    _wait(program, referee)


if __name__ == "__main__":
    main()

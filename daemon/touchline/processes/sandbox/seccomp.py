"""The system calls that a sandboxed program is denied, as a seccomp filter.

Namespaces do the confining. This closes the ways round the pause, the cores and the memory cap,
and parts of the kernel that no game needs. libseccomp has no wheel, and these few rules are
shorter than a binding to it.
"""

import errno
import platform
import signal
import socket
import struct
from functools import cache

# Each call's number on x86-64, and on AArch64.
_NUMBERS = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "clone": (56, 220),
    "clone3": (435, 435),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mq_open": (240, 180),
    "msgget": (68, 186),
    "perf_event_open": (298, 241),
    "pidfd_send_signal": (424, 424),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "semget": (64, 190),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "shmget": (29, 194),
    "socket": (41, 198),
    "tgkill": (234, 131),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # Column, and AUDIT_ARCH.

# These succeed and do nothing, so that ordinary programs which call them still work.
_IGNORED = ("setsid", "setpgid", "sched_setaffinity")
# These seem not to exist, which makes libraries fall back on something else.
_ABSENT = (
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),  # Unseen memory.
    *("add_key", "keyctl", "request_key", "bpf", "io_uring_setup", "perf_event_open"),
    *("ptrace", "userfaultfd"),
    "clone3",  # Its flags are out of a filter's sight.
)
# Which argument of each call is the signal.
_SIGNALLING = {
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), 1),
    **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), 2),
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_CALL, _ARCH, _ARGUMENTS = 0, 4, 16  # Offsets in struct seccomp_data.
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_X32_CALLS = 0x40000000
_CLONE_NEWUSER = 0x10000000


def is_supported() -> bool:
    return platform.machine() in _MACHINES


@cache
def compiled_filter() -> bytes:
    """An array of struct sock_filter."""
    column, arch = _MACHINES[platform.machine()]
    allow = _op(_RETURN, _ALLOW)

    def rule(call: str, *body: bytes) -> list[bytes]:
        return [_op(_IF_EQUAL, _NUMBERS[call][column], skip_if_not=len(body)), *body]

    # A 32-bit call has other numbers, and would pass every rule below.
    code = [_op(_LOAD, _ARCH), _op(_IF_EQUAL, arch, skip_if_so=1), _fail(errno.ENOSYS)]
    code += [_op(_LOAD, _CALL), _op(_IF_AT_LEAST, _X32_CALLS, skip_if_not=1), _fail(errno.ENOSYS)]
    for call in _IGNORED:
        code += rule(call, _fail(0))
    for call in _ABSENT:
        code += rule(call, _fail(errno.ENOSYS))
    for call, index in _SIGNALLING.items():
        is_sigcont = _op(_IF_EQUAL, signal.SIGCONT, skip_if_not=1)
        code += rule(call, _load_argument(index), is_sigcont, _fail(errno.EPERM), allow)
    for call in ("clone", "unshare"):  # In a user namespace of its own it could mount a tmpfs.
        is_new_user = _op(_IF_ANY_BIT, _CLONE_NEWUSER, skip_if_not=1)
        code += rule(call, _load_argument(0), is_new_user, _fail(errno.EPERM), allow)
    # Other families, such as a virtual machine's sockets, are not held in by a network namespace.
    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
    known = [op for each in families for op in (_op(_IF_EQUAL, each, skip_if_not=1), allow)]
    code += rule("socket", _load_argument(0), *known, _fail(errno.EAFNOSUPPORT))
    return b"".join([*code, allow])


def _op(code: int, operand: int, *, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, operand)


def _load_argument(index: int) -> bytes:
    """Its lower half, which is all that the kernel reads of these."""
    return _op(_LOAD, _ARGUMENTS + 8 * index)


def _fail(number: int) -> bytes:
    return _op(_RETURN, _FAIL_WITH | number)

"""Why a program did not start or has ended, in words that its author can act on."""

import errno
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

from touchline.errors import RefereeError, TouchlineError, UserError
from touchline_protocol.messages import printable, shorten

from .program import Program

_MACHINE_ERRORS = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN}
_OUTSIDE = "lies outside the sandbox; add its folder to sandbox_paths"
_CRLF = "has Windows line ends (CRLF), which break its #! line; save it with LF line ends"


class CannotStart(UserError):
    """The program called `name` cannot be run as its files stand. It may be later."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)  # Pickle builds the error again from these.
        self.name = name
        self.cause = cause

    def __str__(self) -> str:
        return f"cannot start {self.name}: {self.cause}"


class NoSandbox(UserError):
    """This machine cannot make a sandbox for any program, so a run that needs one is refused."""


def cannot_start(program: Program, error: OSError) -> TouchlineError:
    """Say why a program did not start, and whose fault that is."""
    if error.errno in _MACHINE_ERRORS:
        return RefereeError(f"cannot start {program.name}: {error.strerror}")
    path = str(error.filename or program.argv[0])
    file = _find(path, program)
    shown = shorten(path, 200)
    if path == program.cwd or not os.path.exists(file):  # noqa: PTH110 - never raises
        if program.sandbox and (outside := _which(path, program)):
            return CannotStart(program.name, f"{outside} {_OUTSIDE}")
        hint = f" ({program.if_missing})" if "/" not in path and program.if_missing else ""
        return CannotStart(program.name, f"{shown}: {error.strerror}{hint}")
    if file.is_dir():
        advice = 'add one with a line like command = "./bot"'
        return CannotStart(program.name, f"{shown} is a folder with no bot.toml; {advice}")
    if error.errno == errno.ETXTBSY:
        return CannotStart(program.name, f"{shown} is still being written")
    if error.errno == errno.ENOENT and (cause := _what_is_missing(file, program)):
        return CannotStart(program.name, f"{shown} {cause}")
    return CannotStart(
        program.name,
        f"{shown} is not a program that can be run ({error.strerror}); "
        "give it a valid #! line and chmod +x, or put its interpreter in the command",
    )


def outside_the_locale(program: Program, error: UnicodeEncodeError) -> CannotStart:
    text = ascii(shorten(error.object, 200))
    cause = f"{text} cannot be written in {error.encoding}; set a locale such as LC_ALL=C.UTF-8"
    return CannotStart(program.name, cause)


def refuse_crlf(program: Program) -> None:
    """With `#!/usr/bin/env` such a script would start, and then fail in riddles."""
    line = _first_line(_find(program.argv[0], program))
    words = line[2:].split()
    names_a_program = len(words) == 1 or (len(words) == 2 and words[0].endswith(b"/env"))
    if line.startswith(b"#!") and line.endswith(b"\r\n") and names_a_program:
        raise CannotStart(program.name, f"{shorten(program.argv[0], 200)} {_CRLF}")


def _find(word: str, program: Program) -> Path:
    """The file that a command's first word stands for."""
    is_on_our_path = "/" not in word and not program.sandbox
    return Path(program.cwd or "", (is_on_our_path and _which(word, program)) or word)


def _which(word: str, program: Program) -> str | None:
    return shutil.which(word, path=dict(program.env).get("PATH"))


def _what_is_missing(file: Path, program: Program) -> str | None:
    """The system says "No such file" also of a file whose interpreter is missing."""
    if interpreter := _first_line(file).partition(b"#!")[2].split():
        name = printable(shorten(os.fsdecode(interpreter[0]), 200))
        if not os.path.exists(interpreter[0]):  # noqa: PTH110 - never raises
            return f"names the interpreter {name} on its #! line, and there is no such file"
    if program.sandbox:
        return f"or its interpreter {_OUTSIDE}"
    return None


def _first_line(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.readline(256)
    return b""


def describe_exit(status: int) -> str:
    """`status` is as `subprocess` gives it: negative for a signal."""
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by signal {-status} ({signal.Signals(-status).name})"
    return f"was killed by signal {-status}"

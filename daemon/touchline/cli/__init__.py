"""The command line: flags in, text out."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from touchline import __version__, log
from touchline.errors import RefereeError, TouchlineError
from touchline_protocol.messages import printable

from .groups import LazyGroup

_COMMANDS = (
    *("match", "tune", "book", "league", "serve", "check", "check-game", "bot"),
    *("connect", "join", "token", "show", "stats"),
)


@click.group(
    "touchline",
    cls=LazyGroup,
    package=__name__,
    names=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.option("--log-json", is_flag=True, help="Write the log on stderr as JSON lines.")
def _touchline(log_json: bool) -> None:
    """A referee for bots that play Edaraz and Belt. Try: touchline match greedy random"""
    if log_json:
        log.use_json()


def main() -> NoReturn:
    if sys.platform == "win32":
        _fail(["it needs Linux or another Unix; on Windows, run it in WSL"], 2)
    _prepare_streams()
    try:
        sys.exit(_run())
    except BrokenPipeError:
        _drop_stdout()
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        _drop_stdout()
        _fail([f"{error.filename or 'cannot go on'}: {error.strerror or error}"], 1)


def _prepare_streams() -> None:
    """One that is closed becomes /dev/null, before a file of ours can take its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def _run() -> int:
    try:
        with _touchline.make_context("touchline", sys.argv[1:]) as context:
            _touchline.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        hint = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
        _fail([error.format_message() + hint], 2)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except TouchlineError as error:
        _fail(error.lines, 1 if isinstance(error, RefereeError) else 2)
    return 0


def _fail(lines: list[str], status: int) -> NoReturn:
    log.flush()
    with suppress(OSError):
        print("touchline: " + "\n  ".join(map(printable, lines)), file=sys.stderr)
    sys.exit(status)


def _drop_stdout() -> None:
    """Or Python would try to flush it again on the way out, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

"""The command line: flags in, text out."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from touchline import __version__, log
from touchline.arbiter.blame import Blame, RefereeError
from touchline_protocol.messages import printable

# Each command's module is imported only to run it, which keeps every start short.
_COMMANDS = ("match", "league", "serve", "check", "bot", "connect", "token", "show", "stats")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        # Modules are never garbage: searching them costs time now, on bots' clocks and at exit.
        gc.disable()
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        gc.freeze()
        gc.enable()
        return command


@click.group("touchline", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.option("--log-json", is_flag=True, help="Write the log on stderr as JSON lines.")
def _touchline(log_json: bool) -> None:
    """A referee for bots that play Edaraz and Belt. Try: touchline match greedy random"""
    if log_json:
        log.use_json()


def main() -> NoReturn:
    _prepare_streams()
    try:
        sys.exit(_run())
    except BrokenPipeError:
        _drop_stdout()
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        _drop_stdout()
        _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}", 1)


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
        _fail(error.format_message() + hint, 2)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Blame as error:
        _fail(str(error), 1 if isinstance(error, RefereeError) else 2)
    return 0


def _fail(message: str, status: int) -> NoReturn:
    print(f"touchline: {printable(message)}", file=sys.stderr)
    sys.exit(status)


def _drop_stdout() -> None:
    """Or Python would try to flush it again on the way out, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

"""Running the installed `touchline` command, as its users do."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
TOUCHLINE = str(Path(sys.executable).with_name("touchline"))
PATIENCE = 60


def touchline(*args, status=0, **options):
    """Run a command to its end, which must have this exit status and no traceback."""
    done = subprocess.run(
        [TOUCHLINE, *map(str, args)], capture_output=True, text=True, timeout=100, **options
    )
    assert "Traceback" not in done.stderr.replace("stderr: Traceback", ""), done.stderr
    assert done.returncode == status, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def match(*args, **options):
    """The records of a match, by id."""
    records = json_lines(touchline("match", *args, "--json", **options).stdout)
    return sorted(records, key=lambda record: record["id"])


def python_bot(script, *args):
    """A BOT argument that runs a script with this Python."""
    return shlex.join([sys.executable, str(script), *map(str, args)])


def wait_for(condition, what="the condition"):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def is_alive(pid):
    """Whether a process runs; a zombie does not."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Background:
    """A running command. Its output goes to files, so it never blocks on it."""

    def __init__(self, process, out, err):
        self.process, self._out, self._err = process, out, err

    @property
    def stdout(self):
        """Its whole lines so far."""
        return _read(self._out).rpartition("\n")[0]

    @property
    def stderr(self):
        return _read(self._err)

    def port(self, announcement="listening on"):
        def announced():
            assert self.process.poll() is None, self.stderr
            return re.search(rf"{announcement} \S*:(\d+)/?\n", self.stderr)

        return int(wait_for(announced, announcement)[1])

    def wait(self):
        return self.process.wait(PATIENCE)


def _read(file):
    return os.pread(file.fileno(), 1 << 28, 0).decode(errors="replace")


@contextmanager
def running(*args, program=TOUCHLINE, **options):
    """Run a command in the background for the length of a block."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen([program, *map(str, args)], stdout=out, stderr=err, **options)
        try:
            yield Background(process, out, err)
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()

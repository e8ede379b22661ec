"""Whatever becomes of stderr, logging neither blocks nor fails."""

import json
import subprocess
import sys

from tests.support import PATIENCE

CHATTY = """
import sys
from touchline import log
log.use_json()
sys.stdin.readline()
for number in range({lines}):
    log.logger().info("x" * 1000, number=number)
print("served", flush=True)
sys.stdin.readline()
"""


def chatty(lines):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", CHATTY.format(lines=lines)], **pipes)


def test_a_closed_stderr_ends_nothing():
    with chatty(3) as program:
        program.stderr.close()
        program.stdin.close()
        assert program.stdout.read() == b"served\n"
        assert program.wait(PATIENCE) == 0


def test_a_stderr_that_is_never_read_holds_up_neither_work_nor_exit():
    with chatty(200) as program:
        program.stdin.close()
        assert program.wait(PATIENCE) == 0


def test_a_reader_that_comes_back_gets_the_lines_in_order_and_a_count_of_the_rest():
    with chatty(2000) as program:
        program.stdin.write(b"\n")
        program.stdin.flush()
        assert program.stdout.readline() == b"served\n"
        numbers = []
        while "number" in (entry := json.loads(program.stderr.readline())):
            numbers.append(entry["number"])
        assert numbers == list(range(2000 - entry["lines"]))
        assert len(numbers) > 500

"""A bot that makes the moves on its command line. At a path, it waits for that file to exist."""

import sys
import time
from pathlib import Path

script = iter(sys.argv[1:])
answers = {
    "list_commands": "list_commands\nversion\ngame\nplay\ngenmove\nall_phases",
    "version": "<b>1</b>",
}
print("a secret on stderr", file=sys.stderr, flush=True)
for line in sys.stdin:
    command = line.split()[0]
    answer = answers.get(command, "")
    if command == "genmove":
        while (answer := next(script, "resign")).startswith("/"):
            while not Path(answer).exists():
                time.sleep(0.02)
    print(f"= {answer}\n", flush=True)

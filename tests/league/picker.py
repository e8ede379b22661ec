"""A quick `position` bot.

Arguments: `first` (no dice), `resign`, `sleep=S`, `gate=FILE`, `version=V` (or `random`),
`version_file=FILE`, and `vanish=FILE`, on which it deletes that file and crashes at its first move.
"""

import json
import os
import random
import sys
import time


def wait_at(gate):
    """While this file exists, sign it with the id of the process that referees the game."""
    try:
        file = os.open(gate, os.O_WRONLY | os.O_APPEND)
    except FileNotFoundError:
        return
    os.write(file, b"%d\n" % os.getppid())
    while os.fstat(file).st_nlink:
        time.sleep(0.01)
    os.close(file)


options = dict(word.partition("=")[::2] for word in sys.argv[1:])
if "version_file" in options:
    with open(options["version_file"]) as file:  # noqa: PTH123
        options["version"] = file.read()
for line in sys.stdin:
    command, _, rest = line.strip().partition(" ")
    reply = ""
    if command == "list_commands":
        reply = "list_commands set_random_seed position genmove" + " version" * (
            "version" in options
        )
    elif command == "version":
        reply = options["version"].replace("random", os.urandom(4).hex())
    elif command == "set_random_seed":
        random.seed(int(rest))
    elif command == "position":
        legal = json.loads(rest)["legal"]
    elif command == "genmove":
        if "vanish" in options:
            os.execvp("sh", ["sh", "-c", 'rm -f "$0"; exit 3', options["vanish"]])
        time.sleep(float(options.get("sleep", 0)))
        if "gate" in options:
            wait_at(options["gate"])
        reply = legal[0] if "first" in options else random.choice(legal)
        reply = "resign" if "resign" in options else reply
    print(f"= {reply}\n", flush=True)

"""A quick `position` bot. Arguments: `first` (no dice), `resign`, `sleep=S`, `gate=FILE`."""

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
for line in sys.stdin:
    command, _, rest = line.strip().partition(" ")
    reply = ""
    if command == "list_commands":
        reply = "list_commands set_random_seed position genmove"
    elif command == "set_random_seed":
        random.seed(int(rest))
    elif command == "position":
        legal = json.loads(rest)["legal"]
    elif command == "genmove":
        time.sleep(float(options.get("sleep", 0)))
        if "gate" in options:
            wait_at(options["gate"])
        reply = legal[0] if "first" in options else random.choice(legal)
        reply = "resign" if "resign" in options else reply
    print(f"= {reply}\n", flush=True)

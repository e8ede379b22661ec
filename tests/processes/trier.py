"""A bot that tries one thing as it starts, and gives the outcome as its version.

Its argument is Python. The outcome is the value of `seen`, or `done`, or the error's name.
Then it plays short games, in which each move takes as many seconds as `think` says.
"""

import os
import sys
import time
from itertools import cycle

scope = {"os": os, "sys": sys, "time": time, "seen": "done", "think": 0}
try:
    exec(sys.argv[1], scope)
except Exception as error:
    scope["seen"] = type(error).__name__

moves = {"black": cycle(["c3", "c2"]), "white": cycle(["b2", "d4"])}
for line in sys.stdin:
    command, *words = line.split()
    reply = ""
    if command == "list_commands":
        reply = "version boardsize play genmove"
    elif command == "version":
        reply = scope["seen"]
    elif command == "genmove":
        time.sleep(scope["think"])
        reply = next(moves[words[0]])
    print(f"= {reply}\n", flush=True)

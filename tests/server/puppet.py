"""A quick bot for tests. It gives the answers that are its arguments, one for each `genmove`.

`hang` never answers and `die` exits. Every request is added to the file that `HEARD` names.
"""

import os
import sys

COMMANDS = "game clear_board play genmove time_settings time_left gameover"
answers = iter(sys.argv[1:])

for line in sys.stdin:
    with open(os.environ["HEARD"], "a") as heard:  # noqa: PTH123
        heard.write(line)
    reply = COMMANDS if line.startswith("list_commands") else ""
    if line.startswith("genmove"):
        reply = next(answers)
        if reply == "hang":
            sys.stdin.read()
        if reply == "die":
            sys.exit("a secret")
    print(f"= {reply}\n", flush=True)

"""A quick bot whose best values are known: the further off they are, the sooner it resigns.

With the argument `judge` it also says that Black wins unless the centre is taken.
"""

import json
import random
import sys

BEST = {"depth": 7, "greed": -0.4}
OPTIONS = [
    {"name": "depth", "type": "int", "default": 2, "min": 0, "max": 10},
    {"name": "greed", "type": "float", "default": 0.6, "min": -1, "max": 1},
    {"name": "free", "type": "float", "default": 1},
    {"name": "style", "type": "string", "default": "plain"},
]
COMMANDS = "list_commands set_random_seed position genmove options set_option"


def nerves(values):
    """Its chance of resigning at each move."""
    offs = [
        (float(values[o["name"]]) - BEST[o["name"]]) / (o["max"] - o["min"]) for o in OPTIONS[:2]
    ]
    return min(0.9, 0.1 * 2 ** sum((4 * off) ** 2 for off in offs) ** 0.75)


def main():
    values = {option["name"]: option["default"] for option in OPTIONS}
    for line in sys.stdin:
        command, _, rest = line.strip().partition(" ")
        reply = ""
        if command == "list_commands":
            reply = COMMANDS + " move_info" * ("judge" in sys.argv)
        elif command == "options":
            reply = json.dumps(OPTIONS)
        elif command == "set_option":
            values.update([rest.split(" ", 1)])
        elif command == "set_random_seed":
            random.seed(int(rest))
        elif command == "position":
            legal = json.loads(rest)["legal"]
        elif command == "genmove":
            reply = "resign" if random.random() < nerves(values) else random.choice(legal)
        elif command == "move_info":
            reply = json.dumps({"win": 0.9 if "c3" in legal else 0.55})
        print(f"= {reply}\n", flush=True)


if __name__ == "__main__":
    main()

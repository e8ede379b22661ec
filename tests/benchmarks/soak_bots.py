"""The soak's bots, a fifth of them rogues, and the verdict that each of their games must have."""

import json

from tests.arbiter.stage import PUPPET
from touchline.arbiter.spec import derive_seed
from touchline.games import new_game

LISTS = "lists=set_random_seed,position,genmove,gameover,quit"
# In each game a rogue draws one of these by its seed, so the verdict can be told from the record.
FAULTS = {
    "genmove hang": "time",
    "genmove chatter": "time",
    "genmove say = z99": "illegal",
    "genmove say = pass": "protocol",
    "genmove say ? no": "protocol",
    "position say ? no": "protocol",
    "genmove flood x": "protocol",
    "genmove exit 3": "crash",
    "genmove signal 9": "crash",
    "genmove close 1": "crash",
}
# The shell leaves a child that ignores SIGTERM and has the bot's stderr open.
WITH_CHILD = ["sh", "-c", 'trap "" TERM; sleep 300 >/dev/null & exec "$@"', "sh"]
KINDS = {
    "text": "random",
    "packed": "msgpack:random",
    "boxed": [*PUPPET, LISTS],
    "noisy": [*PUPPET, LISTS, r"* print debug\n", "genmove@1 spew 1"],
    "rogue": [*WITH_CHILD, *PUPPET, LISTS, "lottery=on", *FAULTS],
}


def names(count):
    kinds = list(KINDS)
    return [f"{kinds[index % len(kinds)]}-{index // len(kinds)}" for index in range(count)]


def table(name, folder):
    """A bot's part of a league file."""
    kind = name.partition("-")[0]
    command = KINDS[kind]
    if kind == "boxed":  # Its folder is not the league's, so its command must show whose it is.
        return f"[bots.{name}]\ncommand = {json.dumps([*command, f'of={folder}'])}\nsandbox = true"
    return f"[bots.{name}]\ncommand = {json.dumps(command)}"


def is_rogue(name):
    return name.startswith("rogue")


def expected(record):
    """The reason and the winner that a game should have."""
    for bot, opponent in ((record.first, record.second), (record.second, record.first)):
        if is_rogue(bot):  # The first seat moves first, so of two rogues it is the one to lose.
            draw = derive_seed(record.seed, bot == record.first) % len(FAULTS)
            return [*FAULTS.values()][draw], opponent
    game = new_game(record.game)
    for entry in record.moves:
        game.play(entry.split()[1])
    if not game.outcome:
        return "a game played to its end", None
    return game.outcome.reason, getattr(record, game.outcome.winner)

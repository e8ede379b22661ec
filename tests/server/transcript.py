"""Replaying transcripts: `> ` starts a request, and the next line is the reply expected.

A failure need only start with the expected text, a JSON reply need only have the expected keys,
and a lone `=` stands for any success.
"""

import json
from itertools import pairwise


def exchanges(text):
    return [(ask[2:], reply) for ask, reply in pairwise(text.splitlines()) if ask.startswith("> ")]


def agrees(expected, reply):
    if expected.startswith("?") or expected == "=":
        return reply.startswith(expected)
    if expected.startswith("= {") and reply.startswith("= {"):
        return json.loads(expected[2:]).items() <= json.loads(reply[2:]).items()
    return reply == expected


async def replay(client, text):
    steps = exchanges(text)
    assert steps
    await client.send("".join(f"{request}\n" for request, _ in steps))
    for request, expected in steps:
        reply = await client.reply()
        assert agrees(expected, reply), f"{request}\nexpected {expected}\ngot      {reply}"

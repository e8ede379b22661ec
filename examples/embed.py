"""Embed the referee: this program plays Black at random, against the sample bot `greedy`."""

from random import Random

from touchline_protocol import Client, Failure

random = Random(1)

with Client.spawn() as referee:
    referee.new_game("edaraz", size=4, limit=400)
    referee.seat("white", "greedy")

    try:
        referee.play("black", "z9")
    except Failure as refusal:
        print(f"Refused, and nothing changed: {refusal}")

    while not (state := referee.state())["result"]:
        if state["to_move"] == "black":
            referee.play("black", random.choice(state["legal"]))
        else:
            referee.genmove("white")

    print(referee.showboard())
    print(f"{state['result']} by {state['reason']} after {len(referee.record()['moves'])} moves")

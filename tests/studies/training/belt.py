"""Fit the weights of Belt's `search` by self-play: python -m tests.studies.training.belt

The weights say how much lead a position will yet bring. Each round plays games with the weights so
far, and moves them toward the least-squares fit of what the next turns brought (TD(λ)).
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
from threadpoolctl import threadpool_limits

from touchline.games import Belt
from touchline_bots.samples.belt.board import BELTED, NO_ROOM
from touchline_bots.samples.belt.climb import climb, make_turn, new_turn
from touchline_bots.samples.belt.position import FEATURES, WON, board_of, worth
from touchline_bots.samples.belt.search import WEIGHTS

ROUNDS = 8
GAMES = [(7, 100)] * 4 + [(9, 200)] * 12 + [(13, 250)] * 3 + [(19, 400)] * 3  # size and turns
DISCOUNT = 0.96  # a turn
HINDSIGHT = 0.7  # λ
INERTIA = 30  # of the last weights, in positions
MEMORY = 0.6  # the share that earlier rounds keep


def first_weights():
    """Enough for the first games to have captures and defences in them."""
    weights, theirs = np.zeros(FEATURES), FEATURES // 2 - 1
    weights[:NO_ROOM], weights[theirs : theirs + NO_ROOM] = -0.3, 0.2
    weights[BELTED] = -1.5
    return weights


def play(board, turns, weights, random):
    """For each turn, the mover's lead and the features that it left."""
    leads, rows = [], []
    for _ in range(turns):
        turn, features = new_turn(), np.zeros(FEATURES)
        # Hasty turns leave the faults that careful ones avoid, and so show what those cost.
        climb(board, turn, weights, random.choice([1, 3, 8, 8, 16]), random.getrandbits(32))
        make_turn(board, turn)
        if worth(board, weights, features) == WON:
            break
        leads.append(board["counts"][board["mover"]] - board["counts"][board["mover"] ^ 1])
        rows.append(features)
        board["mover"] ^= 1
    return np.array(leads), np.array(rows)


def equations(leads, rows):
    """One game's share of `left @ weights = right`, the equations of LSTD(λ)."""
    # Each turn is the other player's, so signs alternate.
    traces = rows[:-1].copy()
    for turn in range(1, len(traces)):
        traces[turn] -= DISCOUNT * HINDSIGHT * traces[turn - 1]
    return traces.T @ (rows[:-1] + DISCOUNT * rows[1:]), traces.T @ (-leads[1:] - leads[:-1])


def train(recolor, rounds, random):
    weights = first_weights()
    left, right = np.zeros((FEATURES, FEATURES)), np.zeros(FEATURES)
    for _ in range(rounds):
        left, right = MEMORY * left, MEMORY * right
        for size, turns in GAMES:
            board = board_of(Belt(size=size, recolor=recolor))
            more_left, more_right = equations(*play(board, turns, weights, random))
            left, right = left + more_left, right + more_right
        fit = np.linalg.solve(left + INERTIA * np.eye(FEATURES), right + INERTIA * weights)
        weights = (weights + fit) / 2
        print(f"recolor={recolor}: the fit is {np.linalg.norm(fit - weights):.2f} away", flush=True)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        columns = [train(rule, arguments.rounds, Random(arguments.seed)) for rule in ("off", "on")]
    header = "Written by `make weights`. A row for each feature; recolor=off, then recolor=on."
    np.savetxt(arguments.output, np.transpose(columns), "%7.3f", header=header)


if __name__ == "__main__":
    main()

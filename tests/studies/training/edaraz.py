"""Train the network of Edaraz's `search` from nothing: python -m tests.studies.training.edaraz"""

import argparse
from collections import deque
from pathlib import Path
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from tests.studies.training.learner import Learner
from tests.studies.training.selfplay import play
from touchline_bots.samples.edaraz.network import WEIGHTS, new_network

ROUNDS = 200
LESSONS_A_ROUND = 2500
STEPS_A_ROUND = 250
BATCH = 32


class Training:
    """Each round plays some games, and then learns from those of the latest rounds."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.learner = Learner(self.random)
        self.rounds = deque()
        self.round = self.games = 0

    def sizes(self):
        """Small boards come first: their games are short, and teach life and death as well."""
        if self.round < 12:
            return [3, 4, 4, 5]
        if self.round < 45:
            return [4, 5, 5, 5, 6, 7]
        return [2, 3, 4, 5, 6, 6, 7, 7, 7, 7, 7, 9, 9]

    def advance(self):
        """Play and learn for one round, and return the mean losses."""
        network, fresh = new_network(*self.learner.average), []
        while len(fresh) < LESSONS_A_ROUND:
            fresh += play(network, int(self.random.choice(self.sizes())), self.random)
            self.games += 1
        self.round += 1
        self.rounds.append(fresh)
        while len(self.rounds) > min(50, 2 + self.round // 4):
            self.rounds.popleft()

        lessons = [lesson for lessons in self.rounds for lesson in lessons]
        batches = self.random.integers(len(lessons), size=(STEPS_A_ROUND, BATCH))
        pace = (1 + self.round / 20) ** -0.5
        return np.mean([self.learner.learn([lessons[i] for i in b], pace) for b in batches], axis=0)

    def save(self, path):
        table, layers = (weights.astype(np.float16) for weights in self.learner.average)
        np.savez_compressed(path, table=table, layers=layers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    training = Training(arguments.seed)
    print("round  games  seconds  losses: policy, owners, lead, spread")
    with threadpool_limits(1):
        while training.round < arguments.rounds:
            losses = training.advance().round(3)
            print(f"{training.round:5} {training.games:6} {process_time():8.0f} ", *losses)
            training.save(arguments.output)  # so that a run cut short is not wasted


if __name__ == "__main__":
    main()

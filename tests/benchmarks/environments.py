"""Steps a second in each environment, and what a step of Edaraz costs beside its rules."""

import argparse
import sys
from random import Random
from statistics import median
from time import process_time

from touchline.games import new_game
from touchline_bots.envs import env

MOST_OVERHEAD = 1.3


def random_actions(table, seed):
    """A whole game, so that choosing its actions is no part of what is timed."""
    table.reset()
    random, actions = Random(seed), []
    while not table.game.outcome:
        actions.append(random.choice(table.last()[0]["action_mask"].nonzero()[0]))
        table.step(actions[-1])
    return actions


def step_seconds(table, actions):
    """A step as a learner takes it: the next agent, its observation and mask, and the action."""
    table.reset()
    began = process_time()
    for action, _ in zip(actions, table.agent_iter(), strict=False):
        table.last()
        table.step(action)
    return (process_time() - began) / len(actions)


def rules_seconds(played):
    game, began = new_game(played.description), process_time()
    for move in played.moves:
        game.legal_moves()
        game.play(move.text)
    return (process_time() - began) / len(played.moves)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=30)
    seeds = range(parser.parse_args().games)

    table, steps, ratios = env("edaraz"), [], []
    for seed in seeds:
        steps.append(step_seconds(table, random_actions(table, seed)))
        ratios.append(steps[-1] / rules_seconds(table.game))
    missed = median(ratios) > MOST_OVERHEAD
    table = env("belt")
    belt = [step_seconds(table, random_actions(table, seed)) for seed in seeds[:5]]

    print("| what | figure | target |\n|---|---|---|")
    print(f"| Steps a second, Edaraz | {1 / median(steps):,.0f} | |")
    print(f"| Steps a second, Belt | {1 / median(belt):,.0f} | |")
    target = f"<= {MOST_OVERHEAD}" + " MISSED" * missed
    print(f"| A step of Edaraz; `legal_moves()` and `play()` | {median(ratios):.2f}× | {target} |")
    sys.exit(missed)


if __name__ == "__main__":
    main()

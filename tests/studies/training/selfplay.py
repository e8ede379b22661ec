"""Games of Edaraz that the network plays against itself, as lessons for it.

Both sides may release without end and play for the greatest lead, so a game ends with the board as
full as it can be, and the lessons hold for any komi. The search is that of Gumbel AlphaZero
(Danihelka and others, 2022), which improves on the network's moves even with few visits.
"""

from typing import NamedTuple

import numpy as np

from touchline.games import Edaraz
from touchline_bots.samples.edaraz.network import OWNER
from touchline_bots.samples.edaraz.position import BLACK, RELEASE, WHITE, act, position_of
from touchline_bots.samples.edaraz.tree import Tree
from touchline_bots.samples.thinking import Style

STYLE = Style(exploration=0.4, caution=0.05, greed=1.0, alarm=0.0)
# For each round: how many of the best moves stay in, and the visits that each gets.
HALVING = [(10, 1), (5, 2), (2, 6)]
HALVING_WHEN_SETTLED = [(5, 1)]
SETTLED = 1.0  # a spread, in points
POINTS_PER_LOGIT = 1.0
PRIOR_SHARE = 0.8  # Under 1, so that the policy does not sharpen without end.
HINDSIGHT = 0.93  # the λ of TD(λ)


class Lesson(NamedTuple):
    """A position and what to say of it, all for the mover. Arrays go by the graph's rows."""

    graph: np.ndarray
    policy: np.ndarray  # negative where no stone may go
    owners: np.ndarray
    stones: float  # the lead in stones at the end, as expected
    outcome: float  # and as it came out


def play(network, size, random):
    """The lessons of one game."""
    tree = Tree(network)
    position = position_of(Edaraz(size=size, lifeline=random.choice(["placed"] * 4 + ["before"])))
    position["captives"] = 10_000
    cells = position["cells"][: position["area"]]
    rows = np.zeros(cells.max() + 1, int)
    rows[cells] = 1 + np.arange(len(cells))
    # Random stones at the start make for variety, and for games that are far from even.
    blind = random.integers(size if random.random() < 0.8 else len(cells) // 2)

    turns, releases = [], 0
    while releases < 2 and len(turns) < 3 * len(cells):
        sign = 1 if position["mover"] == BLACK else -1
        tree.plant(position, STYLE)
        moves = tree.children()["move"]
        if (blind := blind - 1) >= 0:
            act(position, int(random.choice(moves)))
            continue
        graph = network.graph[: len(cells) + 1].astype(np.int16)
        owners = np.tanh(network.cells[: len(cells) + 1, OWNER])
        best, logits = search(tree, sign, random)
        policy = np.full(len(graph), -1, np.float32)
        policy[rows[moves]] = softmax(logits)
        policy[0] = -1  # where a release has landed
        lead = tree.children()["lead"][best] + 0.5  # Black loses a tie in stones.
        turns.append((sign, graph, policy, sign * owners, lead))
        releases = releases + 1 if moves[best] == RELEASE else 0
        act(position, int(moves[best]))

    stones = position["at"][cells]
    return in_hindsight(turns, np.r_[0, 1.0 * (stones == BLACK) - (stones == WHITE)])


def search(tree, sign, random):
    """The child to play, and better logits for all the children."""
    children = tree.children()
    logits = np.log(children["prior"] + 1e-30)
    luck = random.gumbel(size=len(logits))
    first_guess = sign * tree.root["lead"]
    order, gains = np.argsort(-logits - luck), 0
    for width, visits in HALVING if tree.spread > SETTLED else HALVING_WHEN_SETTLED:
        order = order[:width]
        for child in order.tolist():
            tree.grow(visits, STYLE, child)
        visited, leads = children["visits"] > 0, sign * children["lead"]
        mean = np.average(leads[visited], weights=children["prior"][visited] + 1e-30)
        gains = np.where(visited, leads - (0.9 * mean + 0.1 * first_guess), 0) / POINTS_PER_LOGIT
        order = order[np.argsort(-(logits + 0.5 * luck + 2 * gains)[order])]
    return order[0], PRIOR_SHARE * logits + gains


def in_hindsight(turns, final_owners):
    """Judge each position by those that followed, the nearest most."""
    owners, stones, outcome = final_owners, final_owners.sum(), final_owners.sum()
    lessons = []
    for sign, graph, policy, guessed_owners, lead in reversed(turns):
        stones += (1 - HINDSIGHT) * (lead - stones)
        target = (sign * owners).astype(np.float32)
        lessons.append(Lesson(graph, policy, target, sign * stones, sign * outcome))
        owners = owners + (1 - HINDSIGHT) / 2 * (guessed_owners - owners)
    return lessons


def softmax(logits):
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()

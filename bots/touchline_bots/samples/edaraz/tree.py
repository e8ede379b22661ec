"""Monte Carlo tree search with RAVE.

RAVE credits a move with every playout in which the same player made it later on. That estimate is
biased but quick to come, and gives way to the move's own results as those come in.
"""

from random import Random
from typing import Any, TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from touchline.games import Edaraz

from .playout import play_out
from .position import (
    BLACK,
    EMPTY,
    MOST_MOVES,
    POSITION,
    RELEASE,
    SLOTS,
    Position,
    act,
    number,
    position_of,
)

_CAPACITY = 1 << 21  # nodes; a full tree stops growing, and the search goes on
_MOST_KEPT = 1 << 16  # from move to move, so that keeping them takes no time to speak of
_EXPAND_AFTER = 8
_RAVE_FADE = 1 / 1000
_RAVE_PRIOR = 8  # even playouts that each move starts with
_EXPLORATION = 0.05
# A little of the reward goes by the margin, so that play stays sensible in a decided game.
_MARGIN_SHARE = 0.05
_HALF_MARGIN = 10

Nodes: TypeAlias = NDArray[Any]
# The root is node 0. Rewards are for the player who makes the node's move.
NODE = np.dtype(
    [
        ("move", np.uint16),
        ("illegal", np.bool_),  # found out when the move is first tried
        ("children", np.int16),
        ("eldest", np.int32),  # the children lie side by side
        ("visits", np.int32),
        ("rave_visits", np.int32),
        ("reward", np.float32),  # the mean, as is `rave_reward`
        ("rave_reward", np.float32),
    ],
    align=True,
)


class Tree:
    """What the playouts have shown about one position, and those that may follow it."""

    def __init__(self) -> None:
        self._nodes, self._spare = np.zeros(_CAPACITY, NODE), np.zeros(_CAPACITY, NODE)
        self._used = 1
        self._positions = np.zeros(2, POSITION)  # the root's, and one to play on
        self._moves: dict[int, str] = {}
        self._description = ""
        self._history: list[str] = []

    def move_to(self, game: Edaraz) -> None:
        """Make the root a position with an action due, and keep what is known about it."""
        self._used = _keep(self._nodes, self._find(game), self._spare)
        self._nodes, self._spare = self._spare, self._nodes
        self._description, self._history = game.description, game.history.copy()
        self._positions[0] = position_of(game)
        # Only the referee knows about repetition, so it has the last word on the root's moves.
        self._moves = {number(move): move for move in game.legal_moves()}
        if not self._nodes[0]["children"]:
            self._used = _expand(self._nodes, 0, self._used, self._positions[0])
        children = self._children(0)
        children["illegal"] = [move not in self._moves for move in children["move"].tolist()]

    def grow(self, playouts: int, random: Random) -> float:
        """Run playouts, and return Black's mean lead at their ends."""
        seed = random.getrandbits(32)
        self._used, lead = _grow(self._nodes, self._used, self._positions, playouts, seed)
        return lead

    @property
    def playouts(self) -> int:
        """How many have passed through the root, also while it lay deeper in the tree."""
        return int(self._nodes[0]["visits"])

    def best(self) -> tuple[str, float]:
        """The move that was tried most, and its mean reward: nearly the mover's chance to win."""
        children = self._children(0)
        child = children[np.where(children["illegal"], -1, children["visits"]).argmax()]
        return self._moves[int(child["move"])], float(child["reward"])

    def _children(self, node: int) -> Nodes:
        return self._nodes[self._nodes[node]["eldest"] :][: self._nodes[node]["children"]]

    def _find(self, game: Edaraz) -> int:
        """The node of the game's position, or -1."""
        known = len(self._history)
        goes_on = len(game.history) > known and game.history[:known] == self._history
        if game.description != self._description or not goes_on:
            return -1
        node = 0
        for entry in game.history[known:]:
            move = entry.partition(" ")[2]
            if game.is_plain(move):
                matches = np.flatnonzero(self._children(node)["move"] == number(move))
                if not matches.size:
                    return -1
                node = int(self._nodes[node]["eldest"] + matches[0])
        return node


@njit(cache=True)
def _keep(nodes: Nodes, root: int, kept: Nodes) -> int:
    """Copy the upper levels of a subtree, and return the number of nodes."""
    if root < 0:
        kept[0].children = kept[0].visits = 0
        return 1
    kept[0] = nodes[root]
    done, used = 0, 1
    while done < used:
        node = kept[done]
        if used + node.children > _MOST_KEPT:
            node.children = 0
        for i in range(node.children):
            kept[used + i] = nodes[node.eldest + i]
        node.eldest = used
        used += node.children
        done += 1
    return used


@njit(cache=True)
def _grow(
    nodes: Nodes, used: int, positions: NDArray[Any], playouts: int, seed: int
) -> tuple[int, float]:
    np.random.seed(seed)
    path = np.empty(MOST_MOVES, np.int64)
    movers = np.empty(MOST_MOVES, np.int64)
    claims = np.empty(SLOTS, np.int8)
    total = 0.0
    for _ in range(playouts):
        positions[1] = positions[0]
        position = positions[1]
        path[0] = depth = 0
        while position.turns_left > 0:
            node = nodes[path[depth]]
            if not node.children and node.visits >= _EXPAND_AFTER and used + SLOTS < len(nodes):
                used = _expand(nodes, path[depth], used, position)
            child = _select(nodes, path[depth])
            if child < 0:
                break
            movers[depth] = position.mover
            if act(position, nodes[child].move):
                depth += 1
                path[depth] = child
            else:
                nodes[child].illegal = True

        for cell in range(SLOTS):
            claims[cell] = -1
        lead = play_out(position, claims)
        total += lead
        margin = lead / (abs(lead) + _HALF_MARGIN)
        for_black = (1 - 2 * _MARGIN_SHARE) * (lead > 0) + _MARGIN_SHARE * (1 + margin)
        for level in range(depth - 1, -1, -1):
            reward = for_black if movers[level] == BLACK else 1 - for_black
            _credit(nodes, path[level], path[level + 1], movers[level], claims, reward)
        nodes[0].visits += 1
    return used, total / playouts


@njit(cache=True)
def _expand(nodes: Nodes, parent: int, used: int, position: Position) -> int:
    """Give a node a child for each empty cell and one for a release."""
    nodes[parent].eldest = used
    for i in range(position.area + 1):
        move = position.cells[i] if i < position.area else RELEASE
        if position.at[move] >= EMPTY:
            child = nodes[used]
            child.move, child.illegal = move, False
            child.children = child.visits = 0
            child.rave_visits = _RAVE_PRIOR
            child.reward = child.rave_reward = 0.5
            used += 1
    nodes[parent].children = used - nodes[parent].eldest
    return used


@njit(cache=True)
def _select(nodes: Nodes, parent: int) -> int:
    """The most promising child that may be legal, or -1."""
    best, highest = -1, -1.0
    curiosity = _EXPLORATION * _EXPLORATION * np.log(nodes[parent].visits + 1.0)
    for i in range(nodes[parent].eldest, nodes[parent].eldest + nodes[parent].children):
        child = nodes[i]
        if child.illegal:
            continue
        own, rave = child.visits, float(child.rave_visits)
        trust = rave / (rave + own + rave * own * _RAVE_FADE)
        promise = trust * child.rave_reward + (1 - trust) * child.reward
        promise += np.sqrt(curiosity / (own + 1))
        if promise > highest:
            best, highest = i, promise
    return best


@njit(cache=True)
def _credit(
    nodes: Nodes, parent: int, chosen: int, mover: int, claims: NDArray[np.int8], reward: float
) -> None:
    """Count a playout for the chosen child, and as RAVE for each whose cell the mover claimed."""
    child = nodes[chosen]
    child.visits += 1
    child.reward += (reward - child.reward) / child.visits
    claims[child.move] = mover
    for i in range(nodes[parent].eldest, nodes[parent].eldest + nodes[parent].children):
        child = nodes[i]
        if claims[child.move] == mover:
            child.rave_visits += 1
            child.rave_reward += (reward - child.rave_reward) / child.rave_visits

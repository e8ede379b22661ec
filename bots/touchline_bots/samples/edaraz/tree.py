"""Monte Carlo tree search as in AlphaZero: the network proposes the moves, and judges the leaves.

A move is worth its chance to win, and partly its lead, so that play stays sensible in a game that
is decided either way.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.games import Edaraz

from ..compiler import as_int, compiled, inner
from ..thinking import Style
from .network import POLICY, Network, evaluate, windfall
from .position import (
    BLACK,
    EMPTY,
    POSITION,
    RELEASE,
    SLOTS,
    Position,
    act,
    can_place,
    count,
    name,
    number,
    position_of,
)

_CAPACITY = 1 << 22  # nodes
_MOST_KEPT = 1 << 16  # from move to move, so that keeping them takes no time to speak of
_DEEPEST = 256
_LEAST_PRIOR = 0.002  # of the best move's; below the root, a worse move gets no node
_RELEASE_PRIOR = 0.02  # A release keeps, so it is right only when every placement does harm.
_LOGISTIC_SCALE = 0.72  # of a logistic distribution whose mean error is 1
_LAST_TURNS = 8
_LONGEST_LINE = 12
_ANY = -1

Nodes: TypeAlias = NDArray[Any]
# The root is node 0.
NODE = np.dtype(
    [
        ("move", np.int16),
        ("children", np.int16),  # none, in a node that has had a visit, is the end of the game
        ("eldest", np.int32),  # the children lie side by side
        ("visits", np.int32),
        ("prior", np.float32),
        ("win", np.float32),  # Black's, as a mean over the visits; so is `lead`
        ("lead", np.float32),
    ]
)


class Tree:
    """What the search has found out about one position, and those that may follow it."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._nodes, self._spare = np.zeros(_CAPACITY, NODE), np.zeros(_MOST_KEPT, NODE)
        self._used = 1
        self._positions = np.zeros(2, POSITION)  # the root's, and one to play on
        self._description = ""
        self._history: list[str] = []
        self.spread = 0.0
        """By how many points the network expects to misjudge the root."""

    def move_to(self, game: Edaraz, style: Style) -> None:
        """Make the root a position with an action due, and keep what is known about it."""
        position, known = position_of(game), self._find(game)
        self._description, self._history = game.description, game.history.copy()
        # Only the referee knows about repetition, so it has the last word on the root's moves.
        legal = set(map(number, game.legal_moves()))
        if known is not None and legal.intersection(self.children(known)["move"].tolist()):
            self._used = _keep(self._nodes, known, self._spare)
            self._nodes[: self._used] = self._spare[: self._used]
            self._positions[0] = position
            self.spread = evaluate(self._network, position)[1]
        else:
            self.plant(position, style)
        children = self.children()
        allowed = children[[move in legal for move in children["move"].tolist()]]
        children[: len(allowed)] = allowed
        self._nodes[0]["children"] = len(allowed)

    def plant(self, position: Position, style: Style) -> None:
        """Start afresh, with a root that has a child for every move."""
        self._positions[0] = position
        self._nodes[0] = 0
        self._used = 1
        self.spread = evaluate(self._network, position)[1]
        self.grow(1, style)

    def shake(self, luck: float, seed: int) -> None:
        """Vary the liking for the root's moves, or the search would always play the same game."""
        priors = self.children()["prior"]
        priors *= np.random.default_rng(seed).lognormal(0, luck, len(priors))
        priors /= priors.sum() or 1

    def grow(self, visits: int, style: Style, child: int = _ANY) -> None:
        """Visit this many leaves, by way of one child of the root if that is given."""
        point = style.greed / (4 * _LOGISTIC_SCALE * (self.spread + 1))
        weights = style.exploration, style.caution, 1.0 - style.greed, point
        nodes, network, alarm = self._nodes, self._network, float(style.alarm)
        self._used = _grow(
            nodes, self._used, self._positions, network, weights, alarm, visits, child
        )

    @property
    def is_full(self) -> bool:
        return self._used + SLOTS > len(self._nodes)

    @property
    def root(self) -> Any:
        return self._nodes[0]

    def children(self, node: int = 0) -> Nodes:
        return self._nodes[self._nodes[node]["eldest"] :][: self._nodes[node]["children"]]

    def best(self) -> Any:
        """The root's child with the most visits, and among those the best chance."""
        children = self.children()
        chances = children["win"] if self._black_moves else 1 - children["win"]
        return children[(children["visits"] + chances.astype(float) / 2).argmax()]

    def outlook(self, node: Any) -> tuple[float, float]:
        """A node's chance and lead, for the player to move at the root."""
        win, lead = float(node["win"]), float(node["lead"])
        return (win, lead) if self._black_moves else (1 - win, -lead)

    @property
    def _black_moves(self) -> bool:
        return bool(self._positions[0]["mover"] == BLACK)

    def line(self, first: Any) -> list[str]:
        """A node's move, and those that the search expects after it."""
        moves, node = [name(first["move"])], first
        while node["children"] and node["visits"] > 1 and len(moves) < _LONGEST_LINE:
            children = self._nodes[node["eldest"] :][: node["children"]]
            node = children[children["visits"].argmax()]
            moves.append(name(node["move"]))
        return moves

    def _find(self, game: Edaraz) -> int | None:
        """The node of the game's position."""
        known = len(self._history)
        goes_on = len(game.history) > known and game.history[:known] == self._history
        if game.description != self._description or not goes_on:
            return None
        node = 0
        for entry in game.history[known:]:
            move = entry.partition(" ")[2]
            if move.startswith("komi:"):
                return None
            if game.is_plain(move):
                matches = np.flatnonzero(self.children(node)["move"] == number(move))
                if not matches.size:
                    return None
                node = int(self._nodes[node]["eldest"] + matches[0])
        return node


@compiled
def _keep(nodes: Nodes, root: int, kept: Nodes) -> int:
    """Copy the upper levels of a subtree, and return the number of nodes."""
    kept[0] = nodes[root]
    done, used = 0, 1
    while done < used:
        node = kept[done]
        if used + node.children > len(kept):
            node.children = node.visits = 0
        for i in range(node.children):
            kept[used + i] = nodes[node.eldest + i]
        node.eldest = used
        used += node.children
        done += 1
    return used


@compiled
def _grow(
    nodes: Nodes,
    used: int,
    positions: NDArray[Any],
    network: Network,
    weights: tuple[float, float, float, float],
    alarm: float,
    visits: int,
    child: int,
) -> int:
    path = np.empty(_DEEPEST, np.int64)
    for _ in range(visits):
        if used + SLOTS > len(nodes):
            break
        positions[1] = positions[0]
        position = positions[1]
        path[0] = depth = 0
        while nodes[path[depth]].children and depth + 1 < _DEEPEST:
            forced = depth == 0 and child != _ANY
            path[depth + 1] = (
                nodes[0].eldest + child
                if forced
                else _select(nodes, path[depth], position.mover, weights)
            )
            depth += 1
            act(position, as_int(nodes[path[depth]].move))

        leaf = nodes[path[depth]]
        if not leaf.visits:
            lead, spread = evaluate(network, position)
            leaf.eldest = used
            least = _LEAST_PRIOR if depth else 0.0
            leaf.children, gain = _expand(nodes, used, position, network, least, alarm)
            leaf.win, leaf.lead = _judge(position, leaf.children > 0, lead + gain, spread)
            if not position.turns_left:
                leaf.children = 0
            used += leaf.children
        win, lead = leaf.win, leaf.lead
        for level in range(depth + 1):
            node = nodes[path[level]]
            node.visits += 1
            node.win += (win - node.win) / node.visits
            node.lead += (lead - node.lead) / node.visits
    return used


@inner
def _select(
    nodes: Nodes, parent: int, mover: int, weights: tuple[float, float, float, float]
) -> int:
    """The most promising child."""
    exploration, caution, per_win, per_point = weights
    if mover != BLACK:
        per_win, per_point = -per_win, -per_point
    node = nodes[parent]
    unvisited = per_win * node.win + per_point * node.lead - caution
    curiosity = exploration * np.sqrt(node.visits)
    best, highest = 0, -np.inf
    for i in range(node.eldest, node.eldest + node.children):
        child = nodes[i]
        promise = unvisited + curiosity * child.prior
        if child.visits:
            promise = per_win * child.win + per_point * child.lead
            promise += curiosity * child.prior / (child.visits + 1)
        if promise > highest:
            best, highest = i, promise
    return best


@inner
def _expand(
    nodes: Nodes, first: int, position: Position, network: Network, least: float, alarm: float
) -> tuple[int, float]:
    """From `first` on, write a node for each move that the network likes or has overlooked.

    Returns their number, and the points to allow for the best capture that it has overlooked.
    """
    # The network knows no limit, so its likings count for less in the last turns.
    heed = min(1.0, (position.turns_left - 1) / _LAST_TURNS)
    end, highest, most = first, -np.inf, 0.0
    for i in range(position.area):
        cell = as_int(position.cells[i])
        if position.at[cell] >= EMPTY and can_place(position, cell):
            nodes[end].move, nodes[end].prior = cell, heed * network.cells[i + 1, POLICY]
            highest = max(highest, nodes[end].prior)
            if alarm:
                gain = alarm * windfall(network, position, cell)
                nodes[end].prior += np.log1p(gain**2)
                most = max(most, gain)
            end += 1

    # With few moves left, the one that the network overlooks may be all that saves the game.
    lowest = highest + np.log(least) if end - first > 12 else -np.inf
    kept, total = first, 0.0
    for i in range(first, end):
        if nodes[i].prior >= lowest:
            prior = np.exp(nodes[i].prior - highest)
            nodes[kept].move, nodes[kept].prior = nodes[i].move, prior
            total += prior
            kept += 1
    if position.captives[position.mover]:
        nodes[kept].move, nodes[kept].prior = RELEASE, _RELEASE_PRIOR
        total += _RELEASE_PRIOR
        kept += 1
    for i in range(first, kept):
        nodes[i].prior /= total
        nodes[i].children = nodes[i].visits = nodes[i].win = nodes[i].lead = 0
    return kept - first, most


@inner
def _judge(position: Position, can_act: bool, lead: float, spread: float) -> tuple[float, float]:
    """Black's chance and lead, from the network's figures for the mover and the end of the game."""
    sign = 1 if position.mover == BLACK else -1
    if not can_act:  # This loses even at the limit.
        return (1 - sign) / 2, sign * min(lead, -0.5)
    lead *= sign
    if position.turns_left < position.area:
        # The network knows no limit. The less of the board can be filled, the more the count holds.
        empty = 0
        for i in range(position.area):
            empty += position.at[position.cells[i]] >= EMPTY
        share = min(1.0, position.turns_left / empty)
        lead, spread = share * lead + (1 - share) * count(position), share * spread
    return 1 / (1 + np.exp(-lead / (_LOGISTIC_SCALE * spread))), lead

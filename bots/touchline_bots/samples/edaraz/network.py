"""A small graph network, which says of each cell how good a move it is and who will fill it.

A cell starts as the sum of its features' rows in a table. In each layer it then hears three
messages: from itself, from the cells that it touches, and from the chains that it sees. Nothing
depends on the size of the board. `make weights` trains the network by self-play.
"""

from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiler import compiled, inner
from .graph import CHAIN, COLUMNS, FEATURES, ROW, SEEN, TOUCHED, Graph, describe, new_scratch
from .position import EMPTY, SLOTS, Position, would_take
from .vectors import WIDTH, add_scaled, load, maximum, store, zeros

Rows: TypeAlias = NDArray[np.float32]  # of WIDTH numbers each

WEIGHTS = Path(__file__).with_name("weights.npz")
MESSAGES = 3
LINK_WEIGHT = 0.25  # keeps the sum over six links near the size of one cell's own message

# The columns of a cell's row that, after the last layer, are the answer.
POLICY = 0  # the logit of placing here
OWNER = 1  # its tanh is 1 if the mover's stone will end here, and -1 if the other's
DOUBT = 2  # its square is the cell's share of the spread
LEAST_SPREAD = 0.3
DOUBT_WEIGHT = 0.1


class Network(NamedTuple):
    """The weights, and the space in which one position is worked out."""

    table: Rows
    layers: NDArray[np.float32]  # for each, MESSAGES * WIDTH rows
    scratch: NDArray[np.int32]
    graph: Graph
    cells: Rows  # as the graph's rows
    chains: Rows
    messages: Rows


def new_network(table: Rows, layers: NDArray[np.float32]) -> Network:
    def blank(rows: int) -> Rows:
        return _aligned(np.zeros((rows, WIDTH), np.float32))

    graph = np.zeros((SLOTS, COLUMNS), np.int32)
    space = new_scratch(), graph, blank(SLOTS), blank(SLOTS), blank(MESSAGES * SLOTS)
    return Network(_aligned(table), _aligned(layers), *space)


def trained_network(path: Path = WEIGHTS) -> Network:
    with np.load(path) as weights:
        return new_network(weights["table"], weights["layers"])


def _aligned(array: NDArray[np.float32]) -> NDArray[np.float32]:
    """A copy that starts a cache line, since a vector that straddles two is slow to load."""
    room = np.empty(array.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: array.size].reshape(array.shape)
    copy[:] = array
    return copy


@compiled
def evaluate(network: Network, position: Position) -> tuple[float, float]:
    """The mover's lead at the end, and the mean error of that. The rest is in `network.cells`."""
    rows, cells = position.area + 1, network.cells
    describe(position, network.scratch, network.graph)
    embed(network.graph, rows, network.table, cells)
    for layer in range(len(network.layers)):
        gather(network.graph, rows, cells, network.chains, network.messages)
        _hear(network.messages, rows, network.layers[layer], cells)

    # Whoever has more actions left wins: each stone still to come is one, and so is each prisoner.
    # The player to move loses a tie.
    mover = position.mover
    lead = position.captives[mover] - position.captives[mover ^ 1] - 0.5
    lead -= max(0, position.handicap_left - 1)
    doubt = 0.0
    for i in range(position.area):
        content = position.at[position.cells[i]]
        lead += 1 - 2 / (1 + np.exp(np.float32(2) * cells[i + 1, OWNER]))  # tanh, but quicker
        lead -= (content < EMPTY) * (2 * (content == mover) - 1)
        doubt += cells[i + 1, DOUBT] ** 2
    return lead, LEAST_SPREAD + DOUBT_WEIGHT * doubt


@inner
def windfall(network: Network, position: Position, cell: int) -> float:
    """After `evaluate`: the points in the stones that this move takes, but that were to stay."""
    points = 0.0
    for i in range(would_take(position, cell)):
        owner = np.tanh(network.cells[network.scratch[position.taken[i], ROW], OWNER])
        points += max(0.0, -2 * owner)
    return points


@inner
def embed(graph: Graph, rows: int, table: Rows, cells: Rows) -> None:
    for row in range(rows):
        total = zeros()
        for column in range(FEATURES):
            total = add_scaled(total, 1, load(table, graph[row, column]))
        store(cells, row, total)


@inner
def gather(graph: Graph, rows: int, cells: Rows, chains: Rows, messages: Rows) -> None:
    """A cell sends what is positive in its row, and a chain the greatest that its stones send."""
    for row in range(rows):
        sent = maximum(load(cells, row), zeros())
        store(messages, MESSAGES * row, sent)
        store(chains, row, sent)
        store(chains, graph[row, CHAIN], maximum(sent, load(chains, graph[row, CHAIN])))
    for row in range(rows):
        touched, seen = zeros(), zeros()
        for direction in range(6):
            sent = load(messages, MESSAGES * graph[row, TOUCHED + direction])
            touched = add_scaled(touched, LINK_WEIGHT, sent)
            seen = add_scaled(seen, LINK_WEIGHT, load(chains, graph[row, SEEN + direction]))
        store(messages, MESSAGES * row + 1, touched)
        store(messages, MESSAGES * row + 2, seen)


@inner
def _hear(messages: Rows, rows: int, weights: Rows, cells: Rows) -> None:
    """`cells += messages @ weights`. Four rows go together, to share each load of the weights."""
    heard = messages.reshape((SLOTS, MESSAGES * WIDTH))
    for row in range(0, rows, 4):
        a, b = load(cells, row), load(cells, row + 1)
        c, d = load(cells, row + 2), load(cells, row + 3)
        for k in range(MESSAGES * WIDTH):
            weight = load(weights, k)
            a = add_scaled(a, heard[row, k], weight)
            b = add_scaled(b, heard[row + 1, k], weight)
            c = add_scaled(c, heard[row + 2, k], weight)
            d = add_scaled(d, heard[row + 3, k], weight)
        store(cells, row, a)
        store(cells, row + 1, b)
        store(cells, row + 2, c)
        store(cells, row + 3, d)

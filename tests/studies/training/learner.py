"""Gradient descent on Edaraz's network."""

import numpy as np

from touchline_bots.samples.compiler import compiled
from touchline_bots.samples.edaraz import network as net
from touchline_bots.samples.edaraz.graph import CHAIN, FEATURES, SEEN, TABLE_ROWS, TOUCHED
from touchline_bots.samples.edaraz.vectors import WIDTH, add_scaled, load, store

LAYERS = 6
OWNER_WEIGHT = 0.15  # of each cell's loss, where the policy's has 1
LEAD_WEIGHT = 0.5
SPREAD_WEIGHT = 0.2
TABLE_RATE, LAYER_RATE = 0.004, 0.012
DECAY = 0.02


class Learner:
    """Adam trains the table, and Muon the layers. The network to use is their running average."""

    def __init__(self, random):
        self.table = random.normal(0, 0.05, (TABLE_ROWS, WIDTH)).astype(np.float32)
        self.table[0] = 0
        shape = LAYERS, net.MESSAGES * WIDTH, WIDTH
        self.layers = random.normal(0, 0.04, shape).astype(np.float32)
        self.average = [self.table.copy(), self.layers.copy()]
        self._table_mean, self._table_square = np.zeros((2, *self.table.shape), np.float32)
        self._layer_mean = np.zeros_like(self.layers)
        self._steps = 0

    def learn(self, lessons, pace):
        """Take one step, and return the losses before it."""
        losses, table, layers = gradients(self.table, self.layers, lessons)
        self._steps += 1
        self._table_mean += 0.1 * (table - self._table_mean)
        self._table_square += max(0.002, 1 / self._steps) * (table**2 - self._table_square)
        step = self._table_mean / (np.sqrt(self._table_square) + 1e-4)
        self.table -= pace * TABLE_RATE * (step + DECAY * self.table)

        self._layer_mean += 0.1 * (layers - self._layer_mean)
        step = orthogonal(self._layer_mean + 0.1 * layers)
        self.layers -= pace * LAYER_RATE * (step + DECAY * self.layers)

        share = max(0.002, 10 / (self._steps + 10))
        for average, weights in zip(self.average, (self.table, self.layers), strict=True):
            average += share * (weights - average)
        return losses


def orthogonal(matrices):
    """Bring every singular value near to 1, by Muon's Newton-Schulz iteration."""
    x = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + 1e-12)
    for _ in range(5):
        square = x.transpose(0, 2, 1) @ x
        x = 3.4445 * x + x @ (2.0315 * square @ square - 4.775 * square)
    return x


def gradients(table, layers, lessons):
    """The mean losses, and the gradients of their weighted sum by the table and by the layers."""
    sizes = np.array([len(lesson.graph) for lesson in lessons])
    starts = np.cumsum(sizes) - sizes
    graph = np.concatenate([lesson.graph for lesson in lessons], dtype=np.int32)
    graph[:, TOUCHED:] += np.repeat(starts, sizes)[:, np.newaxis].astype(np.int32)

    cells = np.empty((len(graph), WIDTH), np.float32)
    embed(graph, table, cells)
    passes = []
    for weights in layers:
        chains, messages = np.empty_like(cells), np.empty((len(graph), len(weights)), np.float32)
        gather(graph, cells, chains, messages.reshape(-1, WIDTH))
        passes.append((chains, messages))
        cells += messages @ weights

    losses, slope = judge(cells, lessons, starts, sizes)
    by_layers = np.empty_like(layers)
    for layer, (chains, messages) in reversed(list(enumerate(passes))):
        by_layers[layer] = messages.T @ slope
        by_messages = (slope @ layers[layer].T).reshape(-1, WIDTH)
        gather_back(graph, chains, messages, by_messages, np.zeros_like(chains), slope)
    by_table = np.zeros_like(table)
    embed_back(graph, slope, by_table)
    by_table[0] = 0
    return losses, by_table, by_layers


def judge(cells, lessons, starts, sizes):
    """The mean losses of policy, owners, lead and spread, and the gradient by the cells."""

    def total(values):
        return np.add.reduceat(values, starts)

    def each(values):
        return np.repeat(values, sizes)

    _, policies, owners, stones, outcomes = zip(*lessons, strict=True)
    policy, owners = np.concatenate(policies), np.concatenate(owners)
    slope = np.zeros_like(cells)

    logits = np.where(policy >= 0, cells[:, net.POLICY], -100)
    logits -= each(np.maximum.reduceat(logits, starts))
    logits -= each(np.log(total(np.exp(np.maximum(logits, -50)))))
    wanted = np.maximum(policy, 0)
    slope[:, net.POLICY] = (policy >= 0) * (np.exp(logits.clip(-50)) * each(total(wanted)) - wanted)

    owner = cells[:, net.OWNER]
    guess = np.tanh(owner)
    spread = net.LEAST_SPREAD + net.DOUBT_WEIGHT * total(cells[:, net.DOUBT] ** 2)
    # An error in the lead matters by its size beside the spread, which is taken as given here.
    unit = 1 + spread / 2
    error = (total(guess) - stones) / unit
    by_lead = LEAD_WEIGHT * error / np.hypot(1, error) / unit
    slope[:, net.OWNER] = OWNER_WEIGHT * (guess - owners) + each(by_lead) * (1 - guess**2)

    miss = np.abs(total(guess) - outcomes)
    by_spread = SPREAD_WEIGHT * np.maximum(1 - miss / spread, -10) / spread
    slope[:, net.DOUBT] = each(by_spread) * 2 * net.DOUBT_WEIGHT * cells[:, net.DOUBT]

    losses = [
        total(-wanted * logits),
        total(np.logaddexp(owner, -owner) - owners * owner),
        np.hypot(1, error) - 1,
        np.log(spread) + miss / spread,
    ]
    return np.mean(losses, axis=1), slope / np.float32(len(lessons))


@compiled
def embed(graph, table, cells):
    net.embed(graph, len(graph), table, cells)


@compiled
def embed_back(graph, slope, by_table):
    for row in range(len(graph)):
        for feature in graph[row, :FEATURES]:
            store(by_table, feature, add_scaled(load(by_table, feature), 1, load(slope, row)))


@compiled
def gather(graph, cells, chains, messages):
    net.gather(graph, len(graph), cells, chains, messages)


@compiled
def gather_back(graph, chains, messages, by_messages, by_chains, slope):
    """Add to `slope` what reaches the cells by way of the messages that they sent."""
    for row in range(len(graph)):
        touched = load(by_messages, net.MESSAGES * row + 1)
        seen = load(by_messages, net.MESSAGES * row + 2)
        for direction in range(6):
            own = net.MESSAGES * graph[row, TOUCHED + direction]
            chain = graph[row, SEEN + direction]
            store(by_messages, own, add_scaled(load(by_messages, own), net.LINK_WEIGHT, touched))
            store(by_chains, chain, add_scaled(load(by_chains, chain), net.LINK_WEIGHT, seen))
    for row in range(len(graph)):
        chain = np.uint32(graph[row, CHAIN])
        for k in range(WIDTH):
            sent = messages[row, k]
            by_chain = np.float32(sent == chains[chain, k]) * by_chains[chain, k]
            slope[row, k] += np.float32(sent > 0) * (by_messages[net.MESSAGES * row, k] + by_chain)

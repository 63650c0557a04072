"""Chinese Whispers (Biemann 2006) on the graphs of many words at once."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from analysis.discovery.findings import Cluster
from analysis.discovery.options import Settings
from analysis.discovery.thesaurus import BLOCK_CELLS, Thesaurus
from analysis.discovery.workers import HERE, Workers
from analysis.progress import Progress, silent

ROUNDS = 20
RUNS = 5
# Fewer words than this are strays, not a sense.
LEAST_WORDS = 3
WORDS_PER_TASK = 4096
_LOW_BITS = 2**32 - 1


class Graphs(NamedTuple):
    """The edges of `number` graphs of `size` nodes, in both directions, with whole-number weights.

    Those from node k of any graph lie between `starts[k]` and `starts[k + 1]`. `ends` numbers the nodes
    through all the graphs.
    """

    number: int
    size: int
    starts: np.ndarray
    graphs: np.ndarray
    ends: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray) -> "Graphs":
        """From symmetric weights [graph, node, node]."""
        number, size, _ = weights.shape
        nodes, graphs, others = np.nonzero(weights.transpose(1, 0, 2))
        starts = np.searchsorted(nodes, np.arange(size + 1))
        return cls(
            number,
            size,
            starts,
            graphs,
            graphs * size + others,
            weights[graphs, nodes, others].astype(np.int64),
        )

    def only(self, chosen: np.ndarray) -> "Graphs":
        kept = np.flatnonzero(chosen[self.graphs])
        edges = self.graphs[kept], self.ends[kept], self.weights[kept]
        return Graphs(self.number, self.size, np.searchsorted(kept, self.starts), *edges)


def induce_senses(
    thesaurus: Thesaurus, settings: Settings, workers: Workers = HERE, progress: Progress = silent
) -> dict[str, list[Cluster]]:
    """Each word's senses: the groups of its neighbours that most of several runs put together."""
    count = len(thesaurus.words)
    tasks = [range(start, min(start + WORDS_PER_TASK, count)) for start in range(0, count, WORDS_PER_TASK)]
    senses = {}
    for rows, labels in zip(tasks, workers.map(_label_rows, tasks, thesaurus, settings), strict=True):
        for row, row_labels in zip(rows, labels.tolist(), strict=True):
            word = thesaurus.words[row]
            groups = defaultdict(list)
            for label, neighbour in zip(
                row_labels, thesaurus.nearest(word, settings.neighbours), strict=False
            ):
                groups[label].append(neighbour)
            senses[word] = [Cluster.of(group) for group in groups.values() if len(group) >= LEAST_WORDS]
        progress("Clustering neighbours", rows.stop, count)
    return senses


def _label_rows(rows: range, thesaurus: Thesaurus, settings: Settings) -> np.ndarray:
    nodes = thesaurus.neighbours[rows.start : rows.stop, : settings.neighbours]
    batches = _in_blocks(nodes, nodes.shape[1] ** 2)
    graphs = (Graphs.of(neighbour_graphs(thesaurus, batch, settings.edges)) for batch in batches)
    return np.vstack([majority_labels(batch, settings.seed) for batch in graphs])


def _in_blocks(rows: np.ndarray, cells_each: int) -> list[np.ndarray]:
    step = max(1, BLOCK_CELLS // max(cells_each, 1))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def majority_labels(graphs: Graphs, seed: int) -> np.ndarray:
    """Two nodes are joined if most runs give them one label, and a last run labels those groups."""
    together = np.zeros((graphs.number, graphs.size, graphs.size), np.int8)
    for run in range(RUNS):
        labels = whisper(graphs, np.random.default_rng([seed, run]))
        together += labels[:, :, None] == labels[:, None, :]
    joined = (2 * together > RUNS) & ~np.eye(graphs.size, dtype=bool)
    return whisper(Graphs.of(joined), np.random.default_rng([seed, RUNS]))


def whisper(graphs: Graphs, rng: np.random.Generator) -> np.ndarray:
    """Labels [graph, node]. In a random order, each node takes the label with the most weight among its
    neighbours, until none changes. A tie keeps the node's label, or else goes to the lowest.

    >>> path = np.array([[[0, 9, 0, 0], [9, 0, 1, 0], [0, 1, 0, 9], [0, 0, 9, 0]]])
    >>> a, b, c, d = whisper(Graphs.of(path), np.random.default_rng(0))[0]
    >>> bool(a == b != c == d)
    True
    """
    labels = np.arange(graphs.number * graphs.size)
    by_graph = labels.reshape(graphs.number, graphs.size)
    votes = np.zeros(len(labels), np.int64)
    for done in range(1, ROUNDS + 1):
        changed = np.zeros(graphs.number, bool)
        for node in rng.permutation(graphs.size).tolist():
            edges = slice(*graphs.starts[node : node + 2])
            offered, owners, own = labels.take(graphs.ends[edges]), graphs.graphs[edges], by_graph[:, node]
            np.add.at(votes, offered, graphs.weights[edges])
            support = votes.take(offered)
            (better,) = (support > votes.take(own.take(owners))).nonzero()
            votes[offered] = 0
            if len(better):
                # Support and label share one number, so that one maximum finds the winner in each graph.
                owners, best = owners.take(better), np.zeros(graphs.number, np.int64)
                np.maximum.at(best, owners, (support.take(better) << 32) - offered.take(better))
                own[owners] = -best.take(owners) & _LOW_BITS
                changed[owners] = True
        if not changed.any():
            break
        # Hardly any graph settles in two rounds, so dropping the settled ones pays only after that.
        if done > 2:
            graphs = graphs.only(changed)
    return by_graph % max(graphs.size, 1)


def neighbour_graphs(thesaurus: Thesaurus, nodes: np.ndarray, edges: int) -> np.ndarray:
    """Weights on each row of `nodes`, where a word is joined to its `edges` nearest. -1 is no word."""
    scale = 100_000 / max(thesaurus.scores[:, :1].max(initial=0), 1e-9)
    blocks = _in_blocks(nodes, len(thesaurus.words))
    return np.vstack([_weights(thesaurus, block, edges, scale) for block in blocks])


def _weights(thesaurus: Thesaurus, nodes: np.ndarray, edges: int, scale: float) -> np.ndarray:
    count, size = nodes.shape
    graphs = np.zeros((count, size, size), np.int32)
    # One column more, so that -1 finds no node.
    places = np.full((count, len(thesaurus.words) + 1), -1, np.int16)
    graph, node = np.nonzero(nodes >= 0)
    words = nodes[graph, node]
    places[graph, words] = node
    others = places[graph[:, None], thesaurus.neighbours[words, :edges]]
    start, rank = np.nonzero(others >= 0)
    graphs[graph[start], node[start], others[start, rank]] = np.ceil(
        thesaurus.scores[words[start], rank] * scale
    )
    return np.maximum(graphs, graphs.transpose(0, 2, 1))

"""Chinese Whispers (Biemann 2006) on the graphs of many words at once."""

from collections import defaultdict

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
    step = max(1, BLOCK_CELLS // max(len(thesaurus.words), 4 * nodes.shape[1] ** 2))
    blocks = (
        neighbour_graphs(thesaurus, nodes[start : start + step], settings.edges)
        for start in range(0, len(nodes), step)
    )
    return np.vstack([majority_labels(graphs, settings.seed) for graphs in blocks])


def majority_labels(graphs: np.ndarray, seed: int) -> np.ndarray:
    """Two nodes are joined if most runs give them one label, and a last run labels those groups."""
    together = np.zeros(graphs.shape, np.int8)
    for run in range(RUNS):
        labels = whisper(graphs, np.random.default_rng([seed, run]))
        together += labels[:, :, None] == labels[:, None, :]
    joined = (2 * together > RUNS) & ~np.eye(graphs.shape[1], dtype=bool)
    return whisper(joined.astype(np.int32), np.random.default_rng([seed, RUNS]))


def whisper(graphs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A label for each node of each graph, from symmetric whole-number weights [graph, node, node].

    In a random order, each node takes the label with the most weight among its neighbours, until none
    changes. Votes are mended when a label changes, not counted again, and whole numbers keep that exact.

    >>> path = np.array([[[0, 9, 0, 0], [9, 0, 1, 0], [0, 1, 0, 9], [0, 0, 9, 0]]])
    >>> a, b, c, d = whisper(path, np.random.default_rng(0))[0]
    >>> bool(a == b != c == d)
    True
    """
    count, size, _ = graphs.shape
    labels = np.tile(np.arange(size), (count, 1))
    votes = graphs.copy()
    everyone = np.arange(count)
    for _ in range(ROUNDS):
        changed = False
        for node in rng.permutation(size):
            tally, old = votes[:, node], labels[:, node]
            new = tally.argmax(axis=1)
            moved = np.flatnonzero(tally[everyone, new] > tally[everyone, old])
            if len(moved):
                weights = graphs[moved, node]
                votes[moved, :, old[moved]] -= weights
                votes[moved, :, new[moved]] += weights
                labels[moved, node] = new[moved]
                changed = True
        if not changed:
            break
    return labels


def neighbour_graphs(thesaurus: Thesaurus, nodes: np.ndarray, edges: int) -> np.ndarray:
    """A graph on each row of `nodes`, which joins a word to those among its `edges` nearest. -1 is no word."""
    count, size = nodes.shape
    graphs = np.zeros((count, size, size), np.int32)
    # One column more, so that -1 finds no node.
    places = np.full((count, len(thesaurus.words) + 1), -1, np.int16)
    graph, node = np.nonzero(nodes >= 0)
    words = nodes[graph, node]
    places[graph, words] = node
    others = places[graph[:, None], thesaurus.neighbours[words, :edges]]
    start, rank = np.nonzero(others >= 0)
    scale = 100_000 / max(thesaurus.scores[:, :1].max(initial=0), 1e-9)
    graphs[graph[start], node[start], others[start, rank]] = np.ceil(
        thesaurus.scores[words[start], rank] * scale
    )
    return np.maximum(graphs, graphs.transpose(0, 2, 1))

"""Chinese Whispers (Biemann 2006) on the graphs of many words at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.discovery.thesaurus import BLOCK_CELLS, Thesaurus

ROUNDS = 20


class Cluster(NamedTuple):
    """A sense, shown by words, best first."""

    words: list[str]
    weights: list[float] | None = None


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


def label_neighbours(
    thesaurus: Thesaurus, nodes: np.ndarray, *, edges: int, runs: int, seed: int
) -> Iterator[np.ndarray]:
    """For each row of `nodes`, the labels [run, node] of several runs."""
    step = max(1, min(512, BLOCK_CELLS // max(len(thesaurus.words), nodes.shape[1] ** 2, 1)))
    for start in range(0, len(nodes), step):
        graphs = neighbour_graphs(thesaurus, nodes[start : start + step], edges)
        yield from np.stack(
            [whisper(graphs, np.random.default_rng([seed, run])) for run in range(runs)], axis=1
        )


def group_labels(labels: np.ndarray) -> list[list[int]]:
    """The nodes of each cluster, in the order of the clusters' first nodes.

    >>> group_labels(np.array([3, 0, 3]))
    [[0, 2], [1]]
    """
    groups: dict[int, list[int]] = {}
    for node, label in enumerate(labels.tolist()):
        groups.setdefault(label, []).append(node)
    return list(groups.values())

"""Lau et al. (2014), as Mathew et al. (2017, section 4.3) adapt it: a topic unlike all the other's."""

import numpy as np

from analysis.discovery import mitra
from analysis.discovery.findings import CLUSTER_WORDS, Cluster, Finding
from analysis.discovery.sides import Side
from analysis.discovery.topics import Topic, induce_topics

# hdp-wsi's text output lists this many words of a topic, without their probabilities.
LISTED_WORDS = 10


def find(here: Side, other: Side, words: list[str]) -> list[Finding]:
    """Topics of `here` with no like in `other`. From text, only for the words that Mitra's method flags."""
    if here.has_corpus:
        words = sorted({finding.word for finding in mitra.find(here, other, words)})
    ours, theirs = (_topics(side, words) for side in (here, other))
    if not here.has_corpus and _only_listed(ours) != _only_listed(theirs):
        ours, theirs = _as_listed(ours), _as_listed(theirs)
    findings = []
    for word in words:
        others = [topic.cluster for topic in theirs[word]]
        for topic in ours[word] if others else ():
            best = max(similarity(topic.cluster, cluster) for cluster in others)
            if best < here.thresholds.similarity:
                shown = [_top(cluster) for cluster in others]
                findings.append(
                    Finding(word, _top(topic.cluster), shown, {"similarity": best}, -best, topic.sentences)
                )
    return findings


def similarity(first: Cluster, second: Cluster) -> float:
    """1 minus the Jensen-Shannon divergence in base 2, to which only the shared words add.

    >>> similarity(Cluster(["a", "b"], [0.5, 0.5]), Cluster(["b", "c"], [0.5, 0.5]))
    0.5
    """
    ours, theirs = (
        dict(zip(cluster.words, cluster.weights or (), strict=True)) for cluster in (first, second)
    )
    p, q = np.array([(ours[word], theirs[word]) for word in ours if word in theirs]).reshape(-1, 2).T
    return float((p * np.log2((p + q) / p) + q * np.log2((p + q) / q)).sum() / 2)


def _topics(side: Side, words: list[str]) -> dict[str, list[Topic]]:
    if side.has_corpus:
        return induce_topics(side, words)
    return {word: [Topic(cluster, []) for cluster in side.senses[word]] for word in words}


def _only_listed(topics: dict[str, list[Topic]]) -> bool:
    return all(len(topic.cluster.words) <= LISTED_WORDS for some in topics.values() for topic in some)


def _as_listed(topics: dict[str, list[Topic]]) -> dict[str, list[Topic]]:
    """The best words, weighted by rank. A whole topic would seem unlike even its own short list."""

    def listed(words: list[str]) -> Topic:
        weights = 1 / np.arange(1, len(words) + 1)
        return Topic(Cluster(words, (weights / weights.sum()).tolist()), [])

    return {
        word: [listed(topic.cluster.words[:LISTED_WORDS]) for topic in some] for word, some in topics.items()
    }


def _top(topic: Cluster) -> Cluster:
    return Cluster(topic.words[:CLUSTER_WORDS], topic.weights and topic.weights[:CLUSTER_WORDS])

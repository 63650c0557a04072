"""McCarthy et al. (2004), as Mathew et al. (2017, section 4.2) adapt it: a WordNet sense's prevalence."""

from collections import Counter

import numpy as np

from analysis.discovery.findings import CLUSTER_WORDS, Cluster, Finding
from analysis.discovery.sides import Side
from analysis.wordnet.content import DEFAULT_CONTENT, count_content, read_content
from analysis.wordnet.nouns import load_nouns
from analysis.wordnet.prevalence import Prevalence, prevalence
from analysis.wordnet.similarity import Similarity

# With fewer neighbours in WordNet, a sense scores low for lack of evidence, which would fake a hit.
LEAST_NEIGHBOURS = 10
# The other corpus is shown by its senses with this much of the prevalence, and always by its first.
SHOWN_PREVALENCE = 0.1


def find(here: Side, other: Side, words: list[str]) -> list[Finding]:
    """Senses that are prevalent in `here` and rare in `other`."""
    similarity = _similarity(here, other)
    words = [word for word in words if len(similarity.nouns.synsets(word)) > 1]
    ours, theirs = (_prevalences(similarity, side, words) for side in (here, other))
    findings = []
    for word in sorted(ours.keys() & theirs.keys()):
        shares, other_shares = ours[word].normalised, theirs[word].normalised
        for sense in np.flatnonzero(
            (shares > here.thresholds.nps) & (other_shares < here.thresholds.other_nps)
        ):
            shown = np.argsort(-other_shares, kind="stable")[
                : max(1, (other_shares >= SHOWN_PREVALENCE).sum())
            ]
            scores = {"nps": float(shares[sense]), "other_nps": float(other_shares[sense])}
            others = [_cluster(theirs[word], other_sense) for other_sense in shown]
            strength = scores["nps"] - scores["other_nps"]
            findings.append(Finding(word, _cluster(ours[word], sense), others, scores, strength))
    return findings


def _similarity(here: Side, other: Side) -> Similarity:
    nouns = load_nouns()
    if here.settings.ic or not here.has_corpus:
        return Similarity(nouns, read_content(nouns, here.settings.ic or DEFAULT_CONTENT))
    counts = Counter(here.thesaurus.frequencies()) + Counter(other.thesaurus.frequencies())
    return Similarity(nouns, count_content(nouns, dict(sorted(counts.items()))))


def _prevalences(similarity: Similarity, side: Side, words: list[str]) -> dict[str, Prevalence]:
    lists = {word: side.thesaurus.nearest(word, side.settings.neighbours) for word in words}
    found = prevalence(similarity, lists, "lin")
    return {word: senses for word, senses in found.items() if len(senses.neighbours) >= LEAST_NEIGHBOURS}


def _cluster(senses: Prevalence, sense: int) -> Cluster:
    """The neighbours that contribute most. One that gives the sense less than an even share is left out."""
    given = senses.contributions[sense]
    leaning = np.flatnonzero((given > 0) & (given >= senses.contributions.mean(axis=0) * (1 - 1e-9)))
    if not len(leaning):
        leaning = np.flatnonzero(given > 0)
    best = leaning[np.argsort(-given[leaning], kind="stable")[:CLUSTER_WORDS]]
    return Cluster.of((senses.neighbours[place], float(given[place])) for place in best)

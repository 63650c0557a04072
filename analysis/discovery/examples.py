"""Sentences that show a found sense."""

import numpy as np

from analysis.discovery.findings import Finding
from analysis.discovery.sides import Side
from analysis.discovery.thesaurus import positive_pmi
from analysis.discovery.uses import read_sentences

EXAMPLES = 3
# In tokens. A shorter sentence says too little, and a longer one is not read.
READABLE = (8, 40)


def find_examples(side: Side, findings: list[Finding]) -> list[list[str]]:
    """For each finding, the uses whose contexts are most like those of its cluster's words."""
    uses, rows = side.uses, side.thesaurus.rows
    weights = positive_pmi(uses.counts())
    # One buffer for all, as making one as long as the contexts would be most of the work.
    typical = np.zeros(weights.shape[1], np.float32)
    chosen = []
    for finding in findings:
        if finding.sentences:
            chosen.append(list(finding.sentences))
            continue
        own = uses.of(rows[finding.word])
        cluster = weights[[rows[word] for word in finding.cluster.words]]
        np.add.at(typical, cluster.indices, cluster.data)
        fit = uses.contexts[own] @ typical
        typical[cluster.indices] = 0
        chosen.append(best_sentences(fit, uses.sentences[own], uses.lengths[own], uses.documents[own]))
    texts = read_sentences(side.corpus, (number for numbers in chosen for number in numbers))
    return [list(dict.fromkeys(texts[number] for number in numbers)) for numbers in chosen]


def best_sentences(
    fit: np.ndarray, sentences: np.ndarray, lengths: np.ndarray, documents: np.ndarray
) -> list[int]:
    """The best fitting, each from another document, and of a readable length if they fit nearly as well."""
    readable = (READABLE[0] <= lengths) & (lengths <= READABLE[1])
    order = np.argsort(-fit * np.where(readable, 1, 0.5), kind="stable")
    _, firsts = np.unique(documents[order], return_index=True)
    return sentences[order[np.sort(firsts)[:EXAMPLES]]].tolist()

"""How much of a word's use each sense takes, judged by its neighbours (McCarthy et al. 2004)."""

from dataclasses import dataclass

import numpy as np

from analysis.wordnet.similarity import Measure, Similarity, Thesaurus


@dataclass(frozen=True)
class Prevalence:
    neighbours: list[str]
    # [sense, neighbour]: the neighbour's score, shared out over the senses by their closeness to it.
    contributions: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return self.contributions.sum(axis=1)

    @property
    def normalised(self) -> np.ndarray:
        return self.scores / self.scores.sum()


def prevalence(
    similarity: Similarity, thesaurus: Thesaurus, measure: Measure = "lin"
) -> dict[str, Prevalence]:
    """Equation 1 for every noun of a thesaurus, but those whose neighbours say nothing of any sense."""
    found = {}
    for word, neighbours, closeness in similarity.closeness(thesaurus, measure):
        # JCN is infinite for a shared synset. In the limit such senses take the neighbour's whole score.
        infinite = np.isinf(closeness)
        closeness = np.where(infinite.any(axis=0), infinite, closeness)
        totals = closeness.sum(axis=0)
        names, weights = zip(*neighbours, strict=True)
        contributions = closeness / np.where(totals > 0, totals, 1) * weights
        if contributions.sum() > 0:
            found[word] = Prevalence(list(names), contributions)
    return found

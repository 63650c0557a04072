"""Coarse-grained WSD (McCarthy 2006, section 4.3): a first sense is a hit if it is related to a right one."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.errors import InputError
from analysis.relatedness.gold import Gold
from analysis.relatedness.rlists import Relater, RLists
from analysis.relatedness.senseval import AnswerKey, grouped
from analysis.wordnet.prevalence import prevalence

BASELINE = "random"
# Each word's hits under each heuristic, and those to be expected of a random sense.
Hits = dict[str, np.ndarray]


@dataclass(frozen=True)
class Experiment:
    """Without `counts`, SemCor's first sense goes by the tag counts that come with WordNet."""

    key: AnswerKey
    relater: Relater
    groups: Mapping[str, str] | None = None
    counts: Mapping[str, np.ndarray] | None = None
    gold: Gold | None = None

    @cached_property
    def lemmas(self) -> list[str]:
        """With a gold standard, its nouns only, so that every column speaks of the same instances."""
        lemmas = [lemma for lemma in sorted(self.key.marks) if not self.gold or lemma in self.gold.verdicts]
        if not lemmas:
            raise InputError("The answer key has none of the nouns that were judged.")
        return lemmas

    @cached_property
    def totals(self) -> np.ndarray:
        return np.array([len(self.key.marks[lemma]) for lemma in self.lemmas])

    @cached_property
    def evidence(self) -> dict[str, dict[str, np.ndarray]]:
        """What each heuristic ranks a word's senses by. It lacks the words that it knows nothing of."""
        nouns, counts = self.relater.nouns, self.counts
        if counts is None:
            counts = {
                lemma: np.array([sense.tagged for sense in nouns.senses(lemma)]) for lemma in self.lemmas
            }
        found = {"semcor": {lemma: counts[lemma] for lemma in self.lemmas if np.any(counts.get(lemma))}}
        if self.relater.thesaurus is not None:
            ranked = prevalence(self.relater.similarity, self.relater.neighbours(self.lemmas), "jcn")
            found["automatic"] = {lemma: result.scores for lemma, result in ranked.items()}
        return found | {"upper_bound": {lemma: self.key.marks[lemma].sum(axis=0) for lemma in self.lemmas}}

    @cached_property
    def lists(self) -> dict[str, list[RLists]]:
        return {method: self.relater.relate(self.lemmas, method) for method in self.relater.methods}

    @cached_property
    def fixed(self) -> dict[str, Hits]:
        """The hits under each way of relating senses that has no threshold."""
        keys = [self.relater.nouns.keys(lemma) for lemma in self.lemmas]
        same = [np.eye(len(own), dtype=bool) for own in keys]
        found = {"fine": self.hits(same)}
        if self.groups is not None:
            found["segr"] = self.hits([grouped(own, self.groups) for own in keys])
        if self.gold:
            verdicts = [self.gold.verdicts[lemma] == 1 for lemma in self.lemmas]
            found["rs"] = self.hits([related | own for related, own in zip(verdicts, same, strict=True)])
        return found

    def hits(self, related: list[np.ndarray]) -> Hits:
        """`related` holds a matrix for each of `lemmas`."""
        by_sense = {
            lemma: (self.key.marks[lemma] @ matrix).sum(axis=0)
            for lemma, matrix in zip(self.lemmas, related, strict=True)
        }
        # A tie, which no evidence at all is too, goes to the lowest sense number.
        found = {
            heuristic: np.array([hits[np.argmax(ranks.get(lemma, 0))] for lemma, hits in by_sense.items()])
            for heuristic, ranks in self.evidence.items()
        }
        return found | {BASELINE: np.array([hits.mean() for hits in by_sense.values()])}

    def hits_above(self, method: str, threshold: float) -> Hits:
        return self.hits([lists.related(threshold) for lists in self.lists[method]])

    def matching_threshold(self, method: str, reference: Hits) -> float | None:
        """The loosest threshold at which the task is no easier: its baseline is not above the reference's."""
        scores = np.concatenate([lists.scores.ravel() for lists in self.lists[method]])
        finite = np.unique(scores[np.isfinite(scores)]).tolist() or [0]
        steps = [math.floor(finite[0] - 0.01), *finite, math.inf]
        limit = reference[BASELINE].sum() + 1e-9
        place = bisect_left(
            steps, True, key=lambda step: self.hits_above(method, step)[BASELINE].sum() <= limit
        )
        return shortest_decimal(*steps[place : place + 2]) if place < len(steps) - 1 else None


def shortest_decimal(low: float, high: float) -> float:
    """From `low` up to but not `high`: a threshold that can be typed in again, to the same effect.

    >>> shortest_decimal(0.08312, 0.08471)
    0.084
    """
    rounded = (math.ceil(low * 10**digits) / 10**digits for digits in range(16))
    return next((value for value in rounded if low <= value < high), low)

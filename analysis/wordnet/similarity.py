"""Lin's (1998) and Jiang and Conrath's (1997) similarity, for whole arrays of synsets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.wordnet.nouns import Nouns

Measure = Literal["lin", "jcn"]
# Words with their scores, best first.
Neighbours = Sequence[tuple[str, float]]
Thesaurus = Mapping[str, Neighbours]

# Stands for infinite content while we add and subtract, as in nltk, so that unseen synsets get its values.
UNSEEN = 1e300
# Enough to spread the cost of a numpy call, and few enough to stay in the processor's cache.
WORDS_AT_ONCE = 100


class Closeness(NamedTuple):
    """`scores[i, j]` is the best score of the word's sense i with any sense of neighbour j."""

    word: str
    neighbours: Neighbours
    scores: np.ndarray


class Similarity:
    """Values equal nltk's, but that its 1e300 is infinity here, its 1e-300 is 0, and Lin is 1 at the root."""

    def __init__(self, nouns: Nouns, content: np.ndarray) -> None:
        self.nouns = nouns
        self.content = content
        self._finite = np.minimum(content, UNSEEN)
        # The highest content on the tree's path to each synset. A root's parent is the last cell: 0.
        self._highest = np.append(self._finite, 0)
        above = np.append(nouns.parents, -1)
        while (above >= 0).any():
            self._highest = np.maximum(self._highest, self._highest[above])
            above = above[above]
        # In preorder, the highest parent of the synsets in (a, b] is the lowest common ancestor of a and b.
        # Row k holds the minimum of each stretch of 2**k, so that any range takes two look-ups.
        self._minima = np.tile(self._highest[nouns.parents], (len(content).bit_length(), 1))
        for level in range(1, len(self._minima)):
            half, shorter = 1 << (level - 1), self._minima[level - 1]
            self._minima[level, :-half] = np.minimum(shorter[:-half], shorter[half:])

    def lin(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        one, other, shared = self._contents(first, second)
        total = one + other
        scores = np.divide(2 * shared, total, out=np.ones(total.shape), where=total != 0)
        return np.where((total >= UNSEEN) & (shared < UNSEEN), 0, scores)

    def jcn(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        one, other, shared = self._contents(first, second)
        distance = one + other - 2 * shared
        with np.errstate(divide="ignore"):
            scores = np.where((one == 0) | (other == 0) | (distance >= UNSEEN), 0, 1 / distance)
        return np.where(np.equal(first, second), np.inf, scores)

    def closeness(self, thesaurus: Thesaurus, measure: Measure) -> Iterator[Closeness]:
        """Equation 2 of McCarthy et al. (2004), for each noun that has a neighbour in WordNet.

        A neighbour that is no lemma, such as a plural, has the senses of its lemma. One that is a form of
        the word itself is left out, as it is equally close to every sense.
        """
        words = self._look_up(thesaurus)
        while batch := list(islice(words, WORDS_AT_ONCE)):
            # Every sense of each word, against every one of its neighbours.
            first = np.concatenate([synsets.repeat(len(rows)) for _, _, synsets, rows in batch])
            lemmas = np.concatenate([rows for _, _, synsets, rows in batch for _ in synsets])
            second, begins, lengths = self.nouns.lemma_synsets.take(lemmas)
            best = np.maximum.reduceat(getattr(self, measure)(first.repeat(lengths), second), begins)
            start = 0
            for word, neighbours, synsets, rows in batch:
                block = best[start : (start := start + len(synsets) * len(rows))]
                yield Closeness(word, neighbours, block.reshape(len(synsets), len(rows)))

    def _look_up(self, thesaurus: Thesaurus) -> Iterator[tuple[str, Neighbours, np.ndarray, np.ndarray]]:
        """Each noun with its usable neighbours, its synsets, and those neighbours' rows among the lemmas."""
        for word, neighbours in thesaurus.items():
            if (own := self.nouns.row(word)) is None:
                continue
            rows = self.nouns.entry_rows([form for form, _ in neighbours])
            if None in rows or own in rows:
                usable = [row not in (None, own) for row in rows]
                neighbours, rows = list(compress(neighbours, usable)), list(compress(rows, usable))
            if rows:
                yield word, neighbours, self.nouns.lemma_synsets.row(own), np.array(rows)

    def _contents(self, first: ArrayLike, second: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The content of each synset, and of their most informative common ancestor."""
        one, other = np.broadcast_arrays(np.asarray(first, np.intp), np.asarray(second, np.intp))
        shared = self._shared(one.ravel(), other.ravel()).reshape(one.shape)
        return self._finite[one], self._finite[other], shared

    def _shared(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        left, pair_begins, lengths = self.nouns.anchors.take(first)
        right, begins, lengths = self.nouns.anchors.take(np.repeat(second, lengths))
        left = np.repeat(left, lengths)
        low, high = np.minimum(left, right), np.maximum(left, right)
        level = np.maximum(np.frexp(high - low)[1] - 1, 0)
        start = np.minimum(low + 1, high)
        in_tree = np.minimum(self._minima[level, start], self._minima[level, high + 1 - (1 << level)])
        return np.maximum.reduceat(np.where(low == high, self._highest[low], in_tree), begins[pair_begins])

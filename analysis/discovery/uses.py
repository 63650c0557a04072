"""A random sample of each noun's uses, so that work and memory stop growing with a noun's count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from analysis.cache import Arrays, cached_arrays
from analysis.discovery.contexts import find_contexts, find_nouns, mix_hashes
from analysis.discovery.corpus import Corpus
from analysis.discovery.shards import Shard
from analysis.discovery.thesaurus import Thesaurus

USES_PER_NOUN = 1000
# In a corpus so large that the sample would pass this size, each noun gets fewer, down to a fifth.
USES_IN_ALL = 3_000_000


class Sample(NamedTuple):
    """The sampled uses in one shard. `rows` are the thesaurus's, and `sentences` count through the corpus."""

    shard: Shard
    places: np.ndarray
    rows: np.ndarray
    documents: np.ndarray
    sentences: np.ndarray
    draws: np.ndarray


@dataclass(frozen=True)
class Uses:
    """Uses in the order of their nouns, and at random within one. `keys` name the columns of `contexts`."""

    nouns: int
    rows: np.ndarray
    documents: np.ndarray
    sentences: np.ndarray
    lengths: np.ndarray
    keys: np.ndarray
    contexts: sparse.csr_array

    @cached_property
    def starts(self) -> np.ndarray:
        return np.searchsorted(self.rows, np.arange(self.nouns + 1))

    def of(self, row: int) -> slice:
        return slice(*self.starts[row : row + 2].tolist())

    def counts(self) -> sparse.csr_array:
        """How often each noun has each context."""
        size = len(self.rows)
        by_noun = sparse.csr_array(
            (np.ones(size, np.float32), np.arange(size), self.starts), (self.nouns, size)
        )
        return by_noun @ self.contexts


def sample_shards(corpus: Corpus, thesaurus: Thesaurus, limits: np.ndarray, seed: int) -> Iterator[Sample]:
    """About `limits[row]` uses of each noun, or all that it has."""
    chances = np.r_[limits / thesaurus.counts, 0]
    firsts = np.cumsum(corpus.sizes) - corpus.sizes
    start = 0
    for shard, documents in corpus.read():
        places = find_nouns(shard)
        rows = np.array([thesaurus.rows.get(word, -1) for word in shard.words], np.int32)[
            shard.tokens[places]
        ]
        sentences = shard.sentence_of[places]
        documents = documents[sentences]
        # A hash of where the use stands in its document, so that the order of the files changes nothing.
        where = (
            corpus.digests[documents],
            start + sentences - firsts[documents],
            places - shard.starts[sentences],
        )
        draws = mix_hashes(f"seed {seed}", *(part.astype(np.uint64) for part in where)) / 2**62
        kept = (documents >= 0) & (draws < chances[rows])
        yield Sample(
            shard, places[kept], rows[kept], documents[kept], start + sentences[kept].astype(int), draws[kept]
        )
        start += len(shard.lengths)


def sample_uses(corpus: Corpus, thesaurus: Thesaurus, seed: int) -> Uses:
    nouns = len(thesaurus.words)
    path = corpus.folder / f"uses-{corpus.key}-{nouns}-{seed}.npz"
    arrays = cached_arrays(path, lambda: _sample(corpus, thesaurus, seed))
    columns, ends = arrays.pop("columns"), arrays.pop("ends")
    shape = (len(ends) - 1, len(arrays["keys"]))
    contexts = sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), shape)
    return Uses(nouns=nouns, contexts=contexts, **arrays)


def _sample(corpus: Corpus, thesaurus: Thesaurus, seed: int) -> Arrays:
    limit = USES_PER_NOUN
    while limit > USES_PER_NOUN // 5 and thesaurus.counts.clip(max=limit).sum() > USES_IN_ALL:
        limit -= USES_PER_NOUN // 10
    parts, size = [], 0
    for sample in sample_shards(corpus, thesaurus, np.full(len(thesaurus.words), limit), seed):
        contexts = find_contexts(sample.shard, sample.places)
        owners = (size + np.searchsorted(sample.places, contexts.places)).astype(np.int32)
        lengths = sample.shard.lengths[sample.shard.sentence_of[sample.places]]
        parts.append((*sample[2:], lengths, owners, contexts.keys))
        size += len(sample.places)
    rows, documents, sentences, draws, lengths, owners, keys = map(np.concatenate, zip(*parts, strict=True))
    keys, columns = np.unique(keys, return_inverse=True)
    order = np.lexsort((draws, rows))
    matrix = sparse.csr_array(
        (np.ones(len(owners), bool), (owners, columns.astype(np.int32))), (size, len(keys))
    )[order]
    by_use = {"rows": rows, "documents": documents, "sentences": sentences, "lengths": lengths}
    ordered = {name: values[order] for name, values in by_use.items()}
    return ordered | {"keys": keys, "columns": matrix.indices, "ends": matrix.indptr}


def read_sentences(corpus: Corpus, numbers: Iterable[int]) -> dict[int, str]:
    wanted = np.array(sorted(set(numbers)), int)
    found: dict[int, str] = {}
    start = 0
    for shard, _ in corpus.read(sentences=True):
        end = start + len(shard.sentences)
        for number in wanted[(start <= wanted) & (wanted < end)].tolist():
            found[number] = shard.sentences[number - start]
        start = end
    return found

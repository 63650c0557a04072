"""Lin and JCN similarity beside nltk's, on the same random pairs of nouns.

Run `python -m benchmarks.wordnet`. Times are CPU times, with WordNet loaded and nltk's caches warm.
"""

import argparse
from functools import partial

import numpy as np

from analysis.relatedness.sources import load_relater
from benchmarks.harness.targets import Targets
from benchmarks.harness.timing import timed


def by_nltk(measure, pairs, content):
    return [getattr(one, f"{measure}_similarity")(other, content) for one, other in pairs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=20_000)
    size = parser.parse_args().pairs
    similarity, targets = load_relater().similarity, Targets()
    from nltk.corpus import wordnet, wordnet_ic

    offsets, content = similarity.nouns.offsets, wordnet_ic.ic("ic-bnc.dat")
    # From 1, as nltk's Lin divides by zero at the root.
    first, second = np.random.default_rng(0).integers(1, len(offsets), (2, size))
    synset = partial(wordnet.synset_from_pos_and_offset, "n")
    pairs = [(synset(one), synset(other)) for one, other in offsets[np.c_[first, second]].tolist()]
    for measure in ("lin", "jcn"):
        theirs, expected = timed(partial(by_nltk, measure, pairs, content))
        ours, values = timed(partial(getattr(similarity, measure), first, second))
        differing = ~np.isclose(np.minimum(values, 1e300), expected, rtol=1e-12, atol=1e-290)
        print(f"{measure.upper()}, {size:,} pairs")
        targets.check("nltk", 1e6 * theirs / size, "µs a pair")
        targets.check("sensesurvey", 1e6 * ours / size, "µs a pair")
        targets.check("Speed", theirs / ours, "times nltk's", at_least=20)
        targets.check("Values that differ", int(differing.sum()), at_most=0)
    targets.finish()


if __name__ == "__main__":
    main()

"""RLISTs for all of a thesaurus's nouns, and for a sample beside a plain loop over nltk and scipy.

Run `python -m benchmarks.rlists THESAURUS`. Times are CPU times. In the sample, both sides have WordNet
loaded, and nltk's caches are warm.
"""

import argparse
import random
import tempfile
import warnings
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from analysis.relatedness.options import METHODS
from analysis.relatedness.sources import load_relater
from benchmarks.harness.commands import measure_command
from benchmarks.harness.targets import Targets
from benchmarks.harness.timing import timed


def plain_loop(neighbours, content):
    """DIST for each word's pairs of senses, as one would first write it."""
    from nltk.corpus import wordnet

    def senses(word):
        return [lemma.synset() for lemma in wordnet.lemmas(word, "n")]

    found = []
    for word, nearest in neighbours.items():
        others = [senses(neighbour) for neighbour, _ in nearest]
        vectors = [
            [max(own.jcn_similarity(sense, content) for sense in other) for other in others]
            for own in dict.fromkeys(senses(word))
        ]
        found += [spearmanr(one, other).statistic for one, other in combinations(vectors, 2)]
    return np.array(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("thesaurus", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    options = parser.parse_args()
    relater, targets = load_relater(options.thesaurus), Targets()
    from nltk.corpus import wordnet_ic

    nouns = list(relater.neighbours(relater.nouns.polysemous()))
    sample = random.Random(0).sample(nouns, options.sample)
    with warnings.catch_warnings(action="ignore"):
        loop = partial(plain_loop, relater.neighbours(sample), wordnet_ic.ic("ic-bnc.dat"))
        theirs, expected = timed(loop, repeats=3)
    ours, found = timed(partial(relater.relate, sample, "dist"))
    values = np.concatenate([lists.scores[np.triu_indices(len(lists.scores), 1)] for lists in found])
    # nltk ranks a sense that the corpus never has by its stand-ins for zero, 1e-300 and 5e-301.
    unseen = [np.isinf(relater.similarity.content[relater.nouns.synsets(word)]) for word in sample]
    seen = np.array([not any(pair) for senses in unseen for pair in combinations(senses, 2)])
    differing = ~np.isclose(values, expected, equal_nan=True) & seen
    print(f"DIST for {len(sample)} nouns, {len(values)} pairs")
    targets.check("nltk and scipy", 1000 * theirs / len(sample), "ms a noun")
    targets.check("sensesurvey", 1000 * ours / len(sample), "ms a noun")
    targets.check("Speed", theirs / ours, "times theirs", at_least=20)
    targets.check(
        f"Values that differ, of {seen.sum()} between attested senses", int(differing.sum()), at_most=0
    )

    with tempfile.TemporaryDirectory() as folder:
        for method in METHODS:
            source = ["--thesaurus", options.thesaurus] if method == "dist" else []
            for words in (["chair"], ["--all"]):
                out = Path(folder, "lists.csv")
                seconds, megabytes = measure_command(
                    "relate", *words, "--method", method, *source, "--out", out
                )
                print(f"relate {words[0]} --method {method}: {len(out.read_bytes().splitlines()) - 1:,} rows")
                targets.check("The whole command", seconds, "CPU-s", at_most=60)
                targets.check("Peak memory", round(megabytes), "MB", at_most=2000)
    targets.finish()


if __name__ == "__main__":
    main()

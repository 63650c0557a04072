"""The real WordNet, against nltk and against SemCor."""

import csv
import gzip
from collections import defaultdict

import numpy as np
import pytest

from analysis.wordnet.content import read_content
from analysis.wordnet.nouns import load_nouns
from analysis.wordnet.prevalence import prevalence
from analysis.wordnet.similarity import Similarity

pytestmark = pytest.mark.slow


@pytest.fixture
def similarity(nltk_data):
    return Similarity(load_nouns(), read_content(load_nouns()))


def test_lin_and_jcn_equal_nltks_on_random_and_nearby_pairs(similarity):
    from nltk.corpus import wordnet, wordnet_ic

    random, offsets = np.random.default_rng(0), similarity.nouns.offsets
    first = random.integers(1, len(offsets) - 30, 4000)
    second = np.r_[random.permutation(first[:2000]), first[2000:] + random.integers(0, 30, 2000)]
    content = wordnet_ic.ic("ic-bnc.dat")
    pairs = [
        [wordnet.synset_from_pos_and_offset("n", offset) for offset in pair]
        for pair in offsets[np.c_[first, second]].tolist()
    ]
    for measure in ("lin", "jcn"):
        expected = [getattr(one, f"{measure}_similarity")(other, content) for one, other in pairs]
        ours = np.minimum(getattr(similarity, measure)(first, second), 1e300)
        np.testing.assert_allclose(ours, expected, rtol=1e-12, atol=1e-290)


def test_a_plural_that_is_also_a_lemma_goes_to_the_commoner_reading(similarity):
    forms = ["years", "glasses", "gas", "boss", "species", "means"]
    assert [similarity.nouns.lemmatise(form) for form in forms] == ["year", "glass", *forms[2:]]
    assert similarity.nouns.entry("glasses") == "glasses"


@pytest.mark.parametrize(("measure", "share"), [("jcn", 0.488), ("lin", 0.451)])
def test_the_first_sense_reaches_its_semcor_accuracy(similarity, reference_data, measure, share):
    thesaurus = defaultdict(list)
    with gzip.open(reference_data / "lexical" / "lin-nouns.tsv.gz", "rt", encoding="utf-8") as file:
        for word, neighbour, score in (line.split("\t") for line in file):
            thesaurus[word].append((neighbour, float(score)))
    found = prevalence(similarity, thesaurus, measure)
    with (reference_data / "lexical" / "semcor-nouns.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["word"] in found]
    first = {
        word: similarity.nouns.senses(word)[result.scores.argmax()].offset for word, result in found.items()
    }
    hits = sum(int(row["count"]) for row in rows if int(row["synset_offset"]) == first[row["word"]])
    assert hits / sum(int(row["count"]) for row in rows) == pytest.approx(share, abs=0.002)

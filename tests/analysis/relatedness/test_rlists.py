import io
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import spearmanr

from analysis.errors import InputError
from analysis.relatedness.listing import Listing
from analysis.relatedness.rlists import Relater, find_lemma, rank_correlations
from analysis.relatedness.sources import load_relater
from analysis.reports.figures import render_figure
from analysis.reports.writers import write_document

NEIGHBOURS = [(word, 0.1) for word in ["stool", "bench", "president", "table", "man", "device", "firm"]]


@pytest.fixture
def relater(tiny_wordnet):
    return Relater(load_relater().similarity, {"Chair": NEIGHBOURS, "bank": [("shore", 1)]})


@pytest.mark.filterwarnings("ignore:An input array is constant")
@given(
    arrays(
        float, st.tuples(st.just(2), st.integers(2, 50)), elements=st.sampled_from([0, 0.1, 0.2, 5, math.inf])
    )
)
def test_rank_correlations_equal_scipys(vectors):
    expected = spearmanr(*np.minimum(vectors, 1e300)).statistic
    assert rank_correlations(vectors)[0, 1] == pytest.approx(expected, nan_ok=True)


def test_dist_correlates_each_senses_best_scores_with_the_neighbours(relater):
    nouns, jcn = relater.nouns, relater.similarity.jcn
    vectors = [
        [jcn(own, nouns.synsets(word)).max() for word, _ in NEIGHBOURS] for own in nouns.synsets("chair")
    ]
    (lists,) = relater.relate(["chair"], "dist")
    assert lists.scores == pytest.approx(spearmanr(vectors, axis=1).statistic)
    assert [entry.other_sense for entry in lists.entries() if entry.sense == 1] == [2, 3]


def test_dist_uses_the_50_nearest_neighbours_but_no_form_of_the_word(relater):
    padded = [*NEIGHBOURS, ("chairs", 0.1), *[("zzz", 0.1)] * 42, ("child", 0.01)]
    (lists,) = Relater(relater.similarity, {"chair": padded}).relate(["chair"], "dist")
    assert (lists.scores == relater.relate(["chair"], "dist")[0].scores).all()


@pytest.mark.parametrize(
    ("word", "method", "reason", "related"),
    [
        ("bank", "dist", "constant vector", False),
        ("bar", "dist", "no neighbour", False),
        ("dyke", "jcn", "never occurs", False),
        ("table", "jcn", "Sense 2 never occurs", False),
        ("opening", "jcn", "any threshold", True),
    ],
)
def test_a_score_that_is_no_number_is_null_with_its_reason(relater, word, method, reason, related):
    listing = Listing(relater.relate([word], method), relater.nouns, method, [])
    listing.write(stream := io.BytesIO(), "json")
    row = json.loads(stream.getvalue())[0]
    assert row["score"] is None and reason in row["note"]
    assert bool(list(listing.rows(-1))) == related
    assert reason in " ".join(write_document(listing.document(), "text").decode().split())


def test_a_pair_is_related_above_the_threshold_and_not_at_it(relater):
    (lists,) = relater.relate(["chair"], "jcn")
    listing, score = Listing([lists], relater.nouns, "jcn", []), lists.scores[0, 1]
    assert list(listing.rows(score)) == []
    assert list(listing.rows(score - 1e-9)) == [
        ("chair", 1, 2, "chair%1:03:01::", "chair%1:03:02::", score, "")
    ]
    assert lists.related(math.inf).tolist() == np.eye(3).tolist()
    assert render_figure(listing.document(0.2).blocks[-1], "svg").startswith(b"<?xml")


def test_a_word_with_no_pairs_is_told_so(relater):
    assert find_lemma(relater.nouns, "Chairs") == "chair"
    with pytest.raises(InputError, match="'sofa' is not a noun in WordNet"):
        find_lemma(relater.nouns, "sofa")
    with pytest.raises(InputError, match="'stool' has only one noun sense"):
        find_lemma(relater.nouns, "stool")

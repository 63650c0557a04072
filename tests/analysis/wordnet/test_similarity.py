import math
from itertools import product

import numpy as np
import pytest

from analysis.errors import InputError
from analysis.wordnet.content import count_content, read_content
from analysis.wordnet.nouns import load_nouns
from analysis.wordnet.prevalence import prevalence
from analysis.wordnet.similarity import Similarity
from tests.analysis.wordnet.tiny import OFFSETS, SYNSETS, ancestors, count_under


@pytest.fixture
def similarity(tiny_wordnet):
    return Similarity(load_nouns(), read_content(load_nouns()))


def synset(name):
    return load_nouns().offsets.tolist().index(OFFSETS[name])


def content(name):
    return -math.log(count_under(name) / count_under("entity"))


def test_every_pair_follows_the_formulas(similarity):
    seen = [name for name in SYNSETS if count_under(name) and name != "entity"]
    for one, other in product(seen, seen):
        shared = max(map(content, ancestors(one) & ancestors(other)))
        total = content(one) + content(other)
        assert similarity.lin(synset(one), synset(other)) == pytest.approx(2 * shared / total)
        expected = 1 / (total - 2 * shared) if total > 2 * shared else math.inf
        assert similarity.jcn(synset(one), synset(other)) == pytest.approx(expected)


def test_the_root_and_unseen_synsets_give_no_sentinel(similarity):
    root, unseen, chair = synset("entity"), synset("list"), synset("chair")
    assert similarity.jcn([root, unseen, unseen], [chair, chair, unseen]).tolist() == [0, 0, math.inf]
    assert similarity.lin([root, root, unseen], [root, chair, chair]).tolist() == [1, 0, 0]
    assert similarity.jcn([], []).shape == (0,)


def test_counted_content_reaches_each_ancestor_once(similarity):
    counted = count_content(load_nouns(), {"chair": 30, "shore": 5, "no such word": 99})
    own = dict.fromkeys(SYNSETS, 1) | {"chair": 11, "electric": 11, "chairman": 11, "shore": 6}
    for name in SYNSETS:
        under = sum(count for other, count in own.items() if name in ancestors(other))
        assert counted[synset(name)] == pytest.approx(-math.log(under / sum(own.values())))
    assert np.isfinite(count_content(load_nouns(), {})).all()


def test_content_is_found_by_any_form_of_its_name(similarity):
    for name in ("bnc", "IC-BNC", "ic-bnc.dat"):
        assert (read_content(load_nouns(), name) == similarity.content).all()
    with pytest.raises(InputError, match="Choose from: ic-bnc"):
        read_content(load_nouns(), "brown")


@pytest.mark.parametrize("text", ["", "no counts", "wnver::x\n1000n 9 ROOT\n99999n 4\n"])
def test_content_for_another_wordnet_is_refused(similarity, tmp_path, text):
    (tmp_path / "other.dat").write_text(text)
    with pytest.raises(InputError, match="WordNet 3.0 only"):
        read_content(load_nouns(), str(tmp_path / "other.dat"))


def test_prevalence_follows_equations_1_and_2(similarity):
    neighbours = [("shores", 0.5), ("zzz", 0.4), ("bar", 0.2)]
    found = prevalence(similarity, {"bank": neighbours, "bar": [("zzz", 1)], "zzz": [("bar", 1)]})
    assert list(found) == ["bank"]
    assert found["bank"].neighbours == ["shores", "bar"]
    for column, (weight, names) in enumerate([(0.5, ["shore"]), (0.2, ["counter", "rod", "lawyers"])]):
        best = np.array(
            [
                max(similarity.lin(synset(own), synset(name)) for name in names)
                for own in ("lender", "riverside")
            ]
        )
        assert found["bank"].contributions[:, column] == pytest.approx(weight * best / best.sum())
    assert found["bank"].scores.argmax() == 1
    assert found["bank"].normalised.sum() == pytest.approx(1)


def test_a_synonym_gives_its_whole_score_to_the_shared_sense(similarity):
    assert prevalence(similarity, {"chair": [("chairman", 0.3)]}, "jcn")["chair"].scores.tolist() == [
        0,
        0,
        0.3,
    ]

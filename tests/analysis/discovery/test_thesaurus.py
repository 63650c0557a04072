import numpy as np
import pytest
from scipy import sparse

from analysis.discovery import thesaurus as module
from analysis.discovery.corpus import load_corpus
from analysis.discovery.thesaurus import Thesaurus, build_thesaurus, similarities, thesaurus_from_text, weigh
from tests.analysis.discovery.corpora import FAMILIES, as_text, write_corpus


def test_similarities_equal_the_cosines_of_dense_positive_pmi(monkeypatch):
    monkeypatch.setattr(module, "DENSE_CONTEXTS", 7)
    monkeypatch.setattr(module, "BLOCK_CELLS", 50)
    counts = np.random.default_rng(0).poisson(0.4, (12, 60)).astype(float)
    with np.errstate(all="ignore"):
        pmi = np.nan_to_num(np.log(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)))).clip(0)
    pmi /= np.linalg.norm(pmi, axis=1, keepdims=True)
    blocks = [block for _, block in similarities(np.arange(12), weigh(sparse.csr_array(counts)))]
    assert len(blocks) == 3
    assert np.vstack(blocks) == pytest.approx(pmi @ pmi.T - np.eye(12), abs=1e-5)


def test_a_nouns_nearest_in_plain_text_are_its_family(invented, tmp_path):
    thesaurus = thesaurus_from_text(write_corpus(tmp_path / "text", 0, ["tool"] * 3, form=as_text, count=10))
    assert {word for word, _ in thesaurus.nearest("bank", 12)} == set(FAMILIES["tool"])
    assert thesaurus.frequencies()["bank"] == 30


def test_a_thesaurus_is_counted_once_for_each_setting(invented, monkeypatch):
    corpus = load_corpus(invented / "rivers")
    first = build_thesaurus(corpus)
    assert build_thesaurus(corpus, min_count=145).words == []
    monkeypatch.setattr(module, "count_contexts", lambda *arguments: pytest.fail("counted again"))
    assert build_thesaurus(corpus).lists() == first.lists()


def test_another_tools_thesaurus_keeps_its_lists():
    lists = {"bank": [("shore", 0.5), ("firm", 0.25)], "firm": [("bank", 2.0)]}
    assert Thesaurus.from_lists(lists).lists() == lists

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from analysis.discovery import calibrated, lau, mccarthy, mitra, topics
from analysis.discovery.alarms import measure_false_alarms
from analysis.discovery.corpus import load_corpus
from analysis.discovery.findings import Cluster
from analysis.discovery.methods import find_both_ways
from analysis.discovery.options import Settings, Thresholds
from analysis.discovery.sides import Side, shared_words
from analysis.discovery.thesaurus import Thesaurus
from tests.analysis.discovery.corpora import FAMILIES, as_conllu, documents, write_corpus


def side_of(path, **settings):
    return Side(path.name, load_corpus(path), settings=Settings(neighbours=12, edges=8, **settings))


def calibrate(a, b):
    sides = side_of(a), side_of(b)
    return find_both_ways("calibrated", *sides, shared_words(*sides))


@pytest.mark.parametrize(
    ("size", "shared", "novelty"), [(10, 1, [0.9]), (10, 2, []), (9, 0, []), (10, 0, [1.0])]
)
def test_mitra_wants_ten_words_of_which_over_four_fifths_are_new(size, shared, novelty):
    words = [f"w{number}" for number in range(size)]
    here = Side("a", {"bank": [Cluster(words)]})
    other = Side(
        "b", {"bank": [Cluster(["x", *words[: shared // 2]]), Cluster(["y", *words[shared // 2 : shared]])]}
    )
    assert [finding.scores["novelty"] for finding in mitra.find(here, other, ["bank"])] == novelty


def test_mitra_flags_no_word_that_has_no_sense_in_the_other_corpus():
    here = Side("a", {"bank": [Cluster(list("abcdefghij"))]})
    assert mitra.find(here, Side("b", {"bank": []}), ["bank"]) == []


@pytest.fixture
def banks(invented):
    neighbours = [("shore", 0.5), ("land", 0.25)], [("firm", 0.5), ("company", 0.25)]
    loose = Thresholds(other_nps=0.3)
    return [Side("x", Thesaurus.from_lists({"bank": some}), loose) for some in neighbours]


def test_mccarthy_shows_a_prevalent_sense_by_its_neighbours(banks, monkeypatch):
    monkeypatch.setattr(mccarthy, "LEAST_NEIGHBOURS", 2)
    (river,), (money,) = find_both_ways("mccarthy", *banks, ["bank"])
    assert (river.cluster.words, money.cluster.words) == (["shore", "land"], ["firm", "company"])
    assert [cluster.words for cluster in river.other_clusters] == [["firm", "company"]]
    # The word has two senses, so one's share in a corpus is what the other leaves.
    assert river.scores["nps"] + money.scores["other_nps"] == pytest.approx(1)


def test_mccarthy_makes_no_hit_of_a_word_with_few_neighbours(banks):
    assert find_both_ways("mccarthy", *banks, ["bank"]) == ([], [])


@given(seed=st.integers(0, 10**6))
def test_laus_similarity_is_one_minus_scipys_squared_distance_in_base_two(seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((2, 8)) * (rng.random((2, 8)) < 0.5) + np.eye(2, 8)
    rows /= rows.sum(axis=1, keepdims=True)
    clusters = [Cluster.of((str(word), p) for word, p in enumerate(row) if p) for row in rows]
    assert lau.similarity(*clusters) == pytest.approx(1 - jensenshannon(*rows, base=2) ** 2)


def test_lau_models_only_mitras_words_and_finds_the_topics_that_differ(invented):
    pytest.importorskip("tomotopy")
    rivers, money = side_of(invented / "rivers"), side_of(invented / "money")
    # The sentences around a use are alike in both corpora, and make two thirds of its context.
    rivers.thresholds = Thresholds(similarity=0.7)
    findings = lau.find(rivers, money, ["bank", "hilla"])
    assert {finding.word for finding in findings} == {"bank"}
    assert len(list(rivers.corpus.folder.glob("topics-*-0/*.json"))) == 1
    assert all(word.startswith("hill") for word in findings[0].cluster.words[:3])


def test_a_stopped_run_of_topics_resumes(invented, monkeypatch):
    pytest.importorskip("tomotopy")
    side, words, fitted = side_of(invented / "rivers", seed=5), ["bank", "birda", "songa"], []

    def stop(stage, done, total):
        if "topics" in stage and done == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(side, "progress", stop)
        topics.induce_topics(side, words)
    fit = topics.fit_topics
    monkeypatch.setattr(topics, "fit_topics", lambda *task: fitted.append(task) or fit(*task))
    resumed = topics.induce_topics(side, words)
    assert len(fitted) == 1 and all(resumed[word] for word in words)


def test_calibrated_finds_a_changed_sense_both_ways_and_nothing_else(invented):
    (river,), (money,) = calibrate(invented / "rivers", invented / "money")
    assert (river.word, set(river.cluster.words[:12])) == ("bank", set(FAMILIES["hill"]))
    assert (money.word, set(money.cluster.words[:12])) == ("bank", set(FAMILIES["firm"]))
    assert river.scores["evidence"] > river.scores["noise"] and 0 < river.scores["gap"] < 1


def test_calibrated_finds_an_added_minor_sense_in_its_own_corpus_only(invented, tmp_path):
    both = write_corpus(tmp_path / "both", 3, ["hill"] * 4 + ["song"])
    (added,), lost = calibrate(both, invented / "rivers")
    assert (added.word, set(added.cluster.words[:12]), lost) == ("bank", set(FAMILIES["song"]), [])


def test_calibrated_takes_one_documents_habit_for_noise(invented, tmp_path):
    habit = write_corpus(tmp_path / "habit", 4, ["hill"] * 3)
    (habit / "odd.txt").write_text(as_conllu(documents(5, ["song"] * 48, count=1)[0]))
    assert calibrate(habit, invented / "rivers") == ([], [])


def test_calibrated_takes_a_style_that_changes_every_noun_for_noise(invented, tmp_path):
    styled = write_corpus(tmp_path / "styled", 6, ["firm"] * 3)
    following = dict(zip(FAMILIES, np.roll(list(FAMILIES), 1), strict=True))
    for file in styled.iterdir():
        file.write_text(re.sub(r"\w{4}(?=verb)", lambda family: following[family[0]], file.read_text()))
    findings, _ = calibrate(styled, invented / "rivers")
    assert "bank" in {finding.word for finding in findings} and len(findings) < 30
    assert findings[0].scores["noise"] > 2 * calibrated.LEAST_NOISE


def test_false_alarms_of_calibrated_come_from_halves_calibrated_in_their_own_halves(invented, monkeypatch):
    compared, compare = [], calibrated._compare
    monkeypatch.setattr(calibrated, "_compare", lambda pairs: compared.append(pairs) or compare(pairs))
    alarms = measure_false_alarms("calibrated", side_of(invented / "rivers"))
    assert (alarms.rate, alarms.flagged, alarms.words) == (0, 0, 61)
    assert [(a.name, b.name) for a, b in compared[0]] == [
        ("rivers/1", "rivers/2"),
        ("rivers/1/1", "rivers/1/2"),
        ("rivers/2/1", "rivers/2/2"),
    ]


def test_a_rate_that_cannot_be_measured_is_null_with_its_reason(invented):
    alarms = measure_false_alarms("calibrated", side_of(invented / "rivers", min_count=50))
    assert (alarms.rate, alarms.reason) == (
        None,
        "its halves are too small to be calibrated within themselves",
    )

import numpy as np
import pytest

from analysis.statistics import annotators
from analysis.statistics.annotators import Design, Leanings
from benchmarks.simulated_answers import deal


def design(rng, items, people):
    return Design(np.repeat(np.arange(items), 3), deal(rng, items, 3, people).ravel())


@pytest.mark.parametrize(("items", "people"), [(20, 5), (4, 9)])
def test_traces_are_those_of_the_matrix_written_out(items, people):
    layout = design(np.random.default_rng(0), items, people)
    blocks, who = np.eye(items)[layout.block], np.eye(people)[layout.annotator]
    matrix = who.T @ (np.eye(3 * items) - blocks @ np.linalg.pinv(blocks)) @ who
    assert layout.traces == pytest.approx((np.trace(matrix), np.trace(matrix @ matrix)))


def test_sampled_traces_are_close_to_exact_ones(monkeypatch):
    exact = design(np.random.default_rng(0), 2000, 300).traces
    monkeypatch.setattr(annotators, "_MOST_CELLS", 0)
    assert design(np.random.default_rng(0), 2000, 300).traces == pytest.approx(exact, rel=0.01)


def test_a_crossed_design_gives_the_two_way_analysis_of_variance():
    scores = np.random.default_rng(0).normal(size=(30, 4)) + [0, 1, 2, 4]
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    component = scores.mean(axis=0).var(ddof=1) - (residuals**2).sum() / (29 * 3) / 30
    item, who = np.indices(scores.shape).reshape(2, -1)
    leanings = Leanings(Design(item, who), scores.reshape(1, -1))
    assert leanings.variance(who, np.full((1, 120), 1 / 120), 30).value == pytest.approx(component / 4)
    assert leanings.freedom == pytest.approx(3)


@pytest.mark.parametrize(("item", "who"), [([0, 1, 2], [0, 0, 0]), ([0, 0, 1, 1], [0, 1, 2, 3])])
def test_nothing_is_added_where_annotators_cannot_be_compared(item, who):
    item, who = np.array(item), np.array(who)
    scores = np.arange(len(who), dtype=float)[None]
    for layout in (Design(item, who), Design.between_items(who)):
        assert Leanings(layout, scores).variance(who, np.ones_like(scores), 2).value == 0

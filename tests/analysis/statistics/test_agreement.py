from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.errors import InputError
from analysis.statistics.agreement import COEFFICIENTS, agreement, by_annotator, coefficient
from analysis.statistics.ratings import LEVELS, Ratings
from tests.analysis.statistics.tables import judgments

# Krippendorff's worked example of twelve units and four observers.
KRIPPENDORFF = "11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 ..3."


def grids(labels):
    return st.integers(2, 5).flatmap(
        lambda k: st.lists(st.text(labels, min_size=k, max_size=k), min_size=1, max_size=12)
    )


def test_published_values_and_gwets_standard_errors():
    result = agreement(judgments(KRIPPENDORFF))
    figures = [
        (round(each.value, 5), round(each.se, 5)) for each in (result.fleiss, result.ac1, result.alpha)
    ]
    assert figures == [(0.76117, 0.15302), (0.77544, 0.14295), (0.74342, 0.14557)]
    assert result[4:8] == (12, 4, 41, 5)
    assert round(coefficient(judgments(KRIPPENDORFF), "alpha", "ordinal").value, 4) == 0.8154
    assert round(coefficient(judgments(KRIPPENDORFF), "alpha", "interval").value, 4) == 0.8491


@given(grids("123"))
def test_kappa_is_that_of_statsmodels(grid):
    assume(len(set("".join(grid))) > 1)
    expected = fleiss_kappa(aggregate_raters([list(row) for row in grid])[0])
    assert coefficient(judgments(" ".join(grid)), "fleiss").value == pytest.approx(expected, abs=1e-9)


@given(grids("0129."), st.sampled_from(LEVELS))
def test_alpha_is_that_of_the_krippendorff_package(grid, level):
    pairable = [labels for row in grid if len(labels := row.replace(".", "")) > 1]
    assume(len(set("".join(pairable))) > 1)
    matrix = np.array([[np.nan if label == "." else float(label) for label in row] for row in grid])
    expected = krippendorff.alpha(matrix.T, level_of_measurement=level)
    assert coefficient(judgments(" ".join(grid)), "alpha", level).value == pytest.approx(expected, abs=1e-9)


@given(grids("abc."))
def test_observed_agreement_is_the_mean_share_of_equal_pairs(grid):
    items = [labels for row in grid if len(labels := row.replace(".", "")) > 1]
    assume(items)
    expected = np.mean([np.mean([a == b for a, b in combinations(labels, 2)]) for labels in items])
    assert coefficient(judgments(" ".join(grid)), "observed").value == pytest.approx(expected, abs=1e-9)


@given(grids("112."), st.sampled_from(LEVELS))
def test_a_figure_lies_in_its_interval_or_says_why_not_in_any_row_order(grid, level):
    table = judgments(" ".join(grid))
    for each, other in zip(agreement(table, level)[:4], agreement(table[::-1], level)[:4], strict=True):
        assert each == pytest.approx(other, abs=1e-9)
        if each.low is None:
            assert each.note
        else:
            assert each.low <= each.value <= each.high <= 1
            assert each.low < each.high


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_standard_errors_are_close_to_the_jackknifes(name):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=(100, 1)) + rng.binomial(1, 0.3, (100, 3))
    table = judgments(" ".join("".join(map(str, row)) for row in labels))
    values = [
        coefficient(table[table["item"] != i], name, "interval", interval=False).value for i in range(100)
    ]
    assert coefficient(table, name, "interval").se == pytest.approx(np.sqrt(99 * np.var(values)), rel=0.05)


def test_near_unanimity_is_explained():
    result = agreement(judgments("YYY " * 9 + "YYN"))
    assert [round(each.value, 3) for each in result[:4]] == [0.933, -0.034, 0, 0.929]
    assert result.notes == [result.fleiss.note]
    assert "nearly unanimous (97% are the same)" in result.fleiss.note
    assert result.fleiss.high > 0.5
    assert agreement(judgments("YYN NNY " * 5)).notes == []


def test_kappa_is_not_pinned_to_zero_by_a_few_lone_dissenters():
    assert coefficient(judgments("YYY " * 51 + "YYN YNY NYY " * 3), "fleiss").high > 0.25


def test_one_category_leaves_chance_corrected_agreement_undefined():
    result = agreement(judgments("YYY YY"))
    assert result.observed.value == 1
    assert all(each.value is None and "one category" in each.note for each in result[1:4])


@pytest.mark.parametrize("pattern", ["", "Y N Y", ".. .."])
def test_without_pairs_everything_is_undefined(pattern):
    assert all(
        each.value is None and "two or more" in each.note for each in agreement(judgments(pattern))[:4]
    )


def test_perfect_agreement_still_has_an_interval():
    few, many = (coefficient(judgments("YYY NNN " * n), "fleiss") for n in (5, 50))
    assert few.value == many.value == many.high == 1
    assert few.low < 0.7 < 0.9 < many.low < 1


@pytest.mark.parametrize("k", [2, 3])
def test_a_careless_annotator_widens_the_interval_but_not_the_standard_error(k):
    rng = np.random.default_rng(0)
    item, who = np.repeat(np.arange(600), k), rng.random((600, 6)).argsort()[:, :k].ravel()
    label = np.where(who == 0, rng.integers(2, size=len(who)), item % 2)
    table = pd.DataFrame({"item": item, "annotator": who, "label": label})
    panel, strangers = (coefficient(t, "fleiss") for t in (table, table.assign(annotator=table.index)))
    assert panel.se == strangers.se
    assert panel.high - panel.low > 4 * (strangers.high - strangers.low)


def test_a_missing_rating_is_never_a_category():
    table = judgments("YY. NN. YN.")
    assert agreement(table) == agreement(table.fillna("")) == agreement(judgments("YY NN YN"))


def test_ordered_categories_serve_as_an_ordinal_scale():
    table = judgments(KRIPPENDORFF)
    names = dict(zip("12345", ["never", "seldom", "at times", "often", "always"], strict=True))
    table["label"] = pd.Categorical(table["label"].map(names), list(names.values()), ordered=True)
    assert round(coefficient(table, "alpha", "ordinal").value, 4) == 0.8154


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_the_unit_of_an_interval_scale_is_of_no_account(scale, shift):
    table = judgments(KRIPPENDORFF)
    table["label"] = table["label"].astype(float) * scale + shift
    assert round(coefficient(table, "alpha", "interval").value, 4) == 0.8491


def test_every_label_may_be_different():
    rng = np.random.default_rng(0)
    item = np.arange(60_000) // 2
    label = rng.normal(size=30_000)[item] + rng.normal(size=60_000)
    table = pd.DataFrame({"item": item, "annotator": np.arange(60_000) % 20_000, "label": label})
    result = agreement(table, "interval")
    assert result.alpha.low < 0.5 < result.alpha.high < 0.52
    assert result.observed.value == 0


def test_each_annotators_agreement_with_the_others():
    table = by_annotator(Ratings.of(judgments("YYN. YYY. ...Y")))
    assert table[["judgments", "agreeing", "pairs"]].values.tolist() == [
        [2, 3, 4],
        [2, 3, 4],
        [2, 2, 4],
        [1, 0, 0],
    ]
    assert table["agreement"].tolist() == pytest.approx([0.75, 0.75, 0.5, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("table", "level", "message"),
    [
        (judgments("YN").assign(annotator="ann"), "nominal", "Annotator ann has two rows for item 0"),
        (judgments("YN").assign(item=None), "nominal", "no item or no annotator"),
        (judgments("1N"), "interval", "'N' is not one"),
        (judgments("YN"), "ratio", "no level 'ratio'"),
    ],
)
def test_faulty_judgments_are_refused(table, level, message):
    with pytest.raises(InputError, match=message):
        agreement(table, level)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from analysis.errors import InputError
from analysis.statistics.accuracy import MEASURES, accuracy_rows, share, shares
from benchmarks.simulated_answers import World
from tests.analysis.statistics.tables import TABLE_4_ROW, answers, by_measure, joined, patterns


def test_the_row_of_the_papers_table_4():
    rows = by_measure(accuracy_rows(pd.read_csv(TABLE_4_ROW)), "mccarthy", "1987-1995")
    assert {name: (row.count, row.total) for name, row in rows.items()} == {
        "representation_majority": (23, 30),
        "representation_average": (70, 90),
        "discrimination_majority": (20, 24),
        "discrimination_majority_all_items": (20, 30),
        "discrimination_average": (55, 70),
        "undecided": (6, 30),
        "no_valid_answer": (0, 30),
        "overall_majority": (17, 30),
        "overall_average": (55, 90),
    }


def by_definition(pattern):
    items = pattern.split()
    everything, valid = "".join(items), [item.replace("n", "") for item in items]
    distinct = sum(item.count("Y") > item.count("y") for item in valid)
    tied = sum(item.count("Y") == item.count("y") for item in valid if item)
    return [
        (sum(item.count("n") < len(item) / 2 for item in items), len(items)),
        (len("".join(valid)), len(everything)),
        (distinct, len(items) - tied - valid.count("")),
        (distinct, len(items)),
        (everything.count("Y"), len("".join(valid))),
        (tied, len(items)),
        (valid.count(""), len(items)),
        (sum(item.count("Y") > len(item) / 2 for item in items), len(items)),
        (everything.count("Y"), len(everything)),
    ]


@given(patterns, st.booleans())
def test_every_measure_follows_its_definition_and_lies_in_its_interval(pattern, strangers):
    results = shares(answers(pattern, strangers)).values()
    assert [(each.count, each.total) for each in results] == by_definition(pattern)
    for each in results:
        if each.total:
            assert 0 <= each.low <= each.value == each.count / each.total <= each.high <= 1
            assert each.low < each.high
        else:
            assert each.value is None and each.note


@given(patterns)
def test_row_order_changes_nothing(pattern):
    table = answers(pattern)
    for one, other in zip(*(shares(t).values() for t in (table, table[::-1])), strict=True):
        assert one == pytest.approx(other)


@given(patterns)
def test_with_no_annotator_twice_a_majority_has_wilsons_interval(pattern):
    result = share(answers(pattern, strangers=True), "overall_majority")
    assert result[1:3] == pytest.approx(proportion_confint(result.count, result.total, method="wilson"))


@pytest.mark.parametrize("pattern", ["YYY " * 20, "YYY " * 12 + "nnn " * 8])
def test_unanimous_raters_are_worth_one_answer_an_item(pattern):
    result = share(answers(pattern), "overall_average")
    assert result[1:3] == pytest.approx(proportion_confint(result.count / 3, 20, method="wilson"))


def test_a_single_odd_answer_does_not_make_the_interval_jump():
    none, one = (share(answers("YYn " * n + "YYY " * (30 - n), True), "overall_average") for n in (0, 1))
    assert one.low == pytest.approx(none.low, abs=0.02)


def test_a_harsh_annotator_widens_the_interval():
    def width(table):
        result = share(table, "overall_average")
        return result.high - result.low

    assert width(answers("YYn YYY nnn " * 20)) > 2 * width(answers("YYn YYY nnn " * 20, strangers=True))
    assert width(answers("Yn nY " * 15)) < width(answers("Yn " * 30))


def test_with_one_rater_an_item_annotators_are_compared_across_items():
    table = answers("Y " * 18 + "n " * 18)
    apart = share(table.assign(annotator=np.arange(36) // 9), "overall_majority")
    mixed = share(table.assign(annotator=np.arange(36) % 4), "overall_majority")
    assert apart.low < 0.2 < 0.3 < mixed.low


def test_one_annotator_is_said_to_speak_for_nobody_else():
    assert "that person alone" in share(answers("Y n Y"), "overall_majority").note


def test_an_undefined_share_says_why():
    assert "tied or absent" in share(answers("Yyn nnn"), "discrimination_majority").note
    assert "never asked" in share(answers("nnn"), "discrimination_average").note
    assert share(answers(""), "overall_majority").note == "There is no complete item."


def test_q2_after_a_no_is_not_asked():
    assert shares(answers("Ynn").assign(distinct="yes")) == shares(answers("Ynn"))


def test_weights_move_the_share_but_not_the_count_and_their_scale_is_of_no_account():
    table, weights = answers("YY nn nn"), np.array([6, 6, 1, 1, 1, 1])
    result = share(table, "overall_majority", weights)
    assert (result.value, result.count, result.total) == (0.75, 1, 3)
    assert share(table, "overall_majority", weights / 1000) == pytest.approx(result)


def test_rows_come_by_method_and_period_and_then_pooled():
    table = joined(answers("Y", method="mitra"), answers("Y n", period="late"), answers("Y", period="early"))
    rows = accuracy_rows(table)
    assert [(row.method, row.period, row.count, row.total) for row in rows[:: len(MEASURES)]] == [
        ("lau", "early", 1, 1),
        ("lau", "late", 1, 2),
        ("lau", "all", 2, 3),
        ("mitra", "all", 1, 1),
    ]
    assert accuracy_rows(answers("")) == []


@pytest.mark.parametrize(
    ("table", "weights", "message"),
    [
        (answers("YY", annotator="a"), None, "Item i000, annotator a, has two answers"),
        (answers("Y", distinct=None), None, "needs yes or no under 'distinct'"),
        (answers("Y", representative="maybe"), None, "needs yes or no under 'representative'"),
        (answers("YY", status="surplus"), None, "select_counted"),
        (answers("YY"), [1, 2], "the same weight"),
        (answers("YY"), [0, 0], "above zero"),
    ],
)
def test_faulty_answers_are_refused(table, weights, message):
    with pytest.raises(InputError, match=message):
        share(table, "overall_majority", weights)


def test_intervals_cover_with_three_biased_annotators_where_those_over_items_do_not():
    world, rng = World(bias=1), np.random.default_rng(0)
    truth = world.truth(100_000)["overall_average"]
    tables = [world.study(rng, annotators=3) for _ in range(200)]

    def coverage(tables):
        return np.mean([e.low <= truth <= e.high for e in (share(t, "overall_average") for t in tables)])

    assert coverage(tables) > 0.85
    assert coverage(table.assign(annotator=table.index) for table in tables) < 0.7

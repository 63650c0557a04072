import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import proportion_confint, proportion_effectsize

from analysis.errors import InputError
from analysis.statistics import planning

shares = st.integers(0, 100).map(lambda percent: percent / 100)
methods = st.integers(2, 6)


@pytest.mark.parametrize(("methods", "power", "items"), [(2, 0.38, 173), (3, 0.23, 231)])
def test_45_against_60_percent(methods, power, items):
    assert round(planning.power(0.45, 0.6, 60, methods), 2) == power
    assert planning.items_needed(0.45, 0.6, methods) == items


@given(shares, shares, st.integers(2, 2000), methods)
def test_power_agrees_with_statsmodels(first, second, items, methods):
    level = 0.05 / math.comb(methods, 2)
    expected = NormalIndPower().power(proportion_effectsize(first, second), items, level)
    assert planning.power(first, second, items, methods) == pytest.approx(expected)


@given(shares, shares, methods, st.sampled_from([0.8, 0.9]))
def test_the_items_needed_are_the_fewest_that_reach_the_power(first, second, methods, power):
    assume(first != second)
    items = planning.items_needed(first, second, methods, power)
    assert planning.power(first, second, items, methods) >= power
    assert planning.power(first, second, items - 1, methods) < power + 1e-5


@given(st.integers(10, 5000), methods, shares)
def test_the_detectable_gap_is_found_wherever_the_shares_lie(items, methods, place):
    gap = planning.detectable_gap(items, methods)
    low = place * (1 - gap)
    assert planning.power(*planning.shares_around_half(gap), items, methods) == pytest.approx(0.8, abs=1e-5)
    assert planning.power(low, min(low + gap, 1), items, methods) >= 0.8


def test_one_item_detects_nothing():
    assert planning.detectable_gap(1) is None


def test_the_margin_is_wilsons():
    assert planning.margin(50) == pytest.approx(proportion_confint(25, 50, method="wilson")[1] - 0.5)


@pytest.mark.parametrize("arguments", [(0.5, 0.5), (0.5, 45), (0.4, 0.5, 1), (0.4, 0.5, 2, 1.0)])
def test_impossible_plans_are_refused(arguments):
    with pytest.raises(InputError):
        planning.items_needed(*arguments)

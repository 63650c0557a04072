import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.sampling.allocation import share_equally, share_out, share_out_to_all
from analysis.sampling.margins import fit_margins, round_at_random

sizes = st.lists(st.integers(0, 400), min_size=1, max_size=12)


@given(st.integers(0, 300), sizes.filter(any))
def test_largest_remainder_stays_within_one_of_the_quota_and_rounds_up_the_largest(total, weights):
    shares = np.array(share_out(total, weights))
    floors, remainders = np.divmod(total * np.array(weights), sum(weights))
    assert shares.sum() == total
    assert set(shares - floors) <= {0, 1}
    assert remainders[shares > floors].min(initial=10**9) >= remainders[shares == floors].max()


@given(st.integers(0, 900), sizes)
def test_a_short_stratum_gives_all_it_has_and_the_others_make_up_for_it_equally(total, available):
    shares = share_equally(total, available)
    assert sum(shares) == min(total, sum(available))
    assert all(
        share == has or max(shares) - 1 <= share < has for share, has in zip(shares, available, strict=True)
    )


@given(st.integers(0, 100), sizes, st.randoms())
def test_every_stratum_with_candidates_gets_one(extra, weights, rng):
    available = [rng.randint(0, weight) for weight in weights]
    total = sum(map(bool, available)) + extra
    shares = share_out_to_all(total, weights, available)
    assert sum(shares) == min(total, sum(available))
    assert all(bool(has) <= share <= has for share, has in zip(shares, available, strict=True))


@given(st.integers(1, 9), st.integers(2, 4), st.integers(0, 10_000), st.booleans())
def test_rounded_tables_keep_their_row_totals_and_reachable_column_totals(height, width, seed, reachable):
    rng = np.random.default_rng(seed)
    possible = rng.integers(1, 4, (height, width))
    available = possible + rng.integers(1, 30, possible.shape)
    rows, columns = possible.sum(axis=1), possible.sum(axis=0)
    if not reachable:
        available[:, 0] = rng.integers(0, 2, height)
        available[:, 1] += rows

    expected = fit_margins(available, rows, columns)
    table = round_at_random(expected, random.Random(seed))

    assert table.sum(axis=1).tolist() == rows.tolist()
    assert not reachable or table.sum(axis=0).tolist() == columns.tolist()
    assert (np.abs(table - expected) < 1).all() and (table <= available).all()
    assert ((expected > 0) == (available > 0)).all()


def test_random_rounding_is_unbiased():
    table = np.array([[0.2, 0.5, 1.3], [0.7, 0.1, 0.2], [0.1, 2.4, 0.5]])
    rng = random.Random(1)
    assert np.mean([round_at_random(table, rng) for _ in range(2000)], axis=0) == pytest.approx(
        table, abs=0.035
    )

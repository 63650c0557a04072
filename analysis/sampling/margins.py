"""Sharing items out over a table whose row totals and column totals are both given.

With 11 items for a period and 18 rows, most cells must get none. Rounding at random leaves every
candidate a known chance of being drawn, which weighted estimates need.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TOLERANCE = 1e-9


def fit_margins(available: NDArray[Any], rows: Sequence[int], columns: Sequence[int]) -> NDArray[np.float64]:
    """Iterative proportional fitting, with no cell above what is `available`.

    Row totals are always met. Column totals are met as nearly as the rows allow.

    >>> fit_margins(np.array([[10, 10], [30, 30]]), rows=[2, 6], columns=[2, 6]).round(9).tolist()
    [[0.5, 1.5], [1.5, 4.5]]
    """
    factors = np.ones(len(columns))
    for _ in range(500):
        table = _fill_rows(available * factors, available, np.array(rows))
        totals = table.sum(axis=0)
        if np.abs(totals - columns).max() < _TOLERANCE / 100:
            break
        factors *= np.divide(columns, totals, out=np.ones_like(totals), where=totals > 0)
        # Totals that can't be met would drive a factor to zero, and its candidates out of the pool.
        factors = np.maximum(factors / factors.max(), 1e-6)
    return table


def _fill_rows(weights: NDArray[Any], limits: NDArray[Any], totals: NDArray[Any]) -> NDArray[np.float64]:
    full = np.zeros(weights.shape, dtype=bool)
    while True:
        open_weights = weights * ~full
        rest = totals - (limits * full).sum(axis=1)
        sums = open_weights.sum(axis=1)
        scale = np.divide(rest, sums, out=np.zeros_like(sums), where=sums > 0)
        table = np.where(full, limits, open_weights * scale[:, None])
        if not (table > limits).any():
            return table
        full |= table > limits


def round_at_random(table: NDArray[np.float64], rng: random.Random) -> NDArray[np.int64]:
    """Cox's (1987) controlled rounding: each cell keeps its value on average, and whole totals stay exact.

    Cells that are not whole link rows to columns. Adding and taking by turns along a cycle of them
    changes no total, and is done until some cell of the cycle is whole.
    """
    table = table.copy()
    while loose := np.argwhere(np.abs(table - np.rint(table)) > _TOLERANCE).tolist():
        route = tuple(np.array(_route(loose)).T)
        signs = np.resize([1, -1], len(route[0]))
        room = signs * -table[route] % 1
        up, down = room.min(), (1 - room).min()
        table[route] += signs * (up if rng.random() < down / (up + down) else -down)
    return np.rint(table).astype(np.int64)


def _route(loose: list[list[int]]) -> list[tuple[int, int]]:
    """A cycle of cells or, if the walk meets none, a path that can't be made longer at either end."""
    # Columns are negative, to tell them from rows.
    links = defaultdict(list)
    for row, column in loose:
        links[row].append(~column)
        links[~column].append(row)
    walk = [next((line for line, others in links.items() if len(others) == 1), loose[0][0])]
    while onward := [line for line in links[walk[-1]] if line not in walk[-2:]]:
        if onward[0] in walk:
            walk = [*walk[walk.index(onward[0]) :], onward[0]]
            break
        walk.append(onward[0])
    return [(max(step), ~min(step)) for step in zip(walk, walk[1:], strict=False)]

"""Lists of unequal length, end to end in one array."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np


class Ragged(NamedTuple):
    """Row i is `values[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        starts = np.cumsum([0, *map(len, rows)])
        return cls(starts, np.fromiter(chain.from_iterable(rows), np.int32, starts[-1]))

    def row(self, index: int) -> np.ndarray:
        return self.values[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The values of those rows end to end, where each row begins among them, and its length.

        >>> [part.tolist() for part in Ragged.of([[7], [8, 9]]).take(np.array([1, 0]))]
        [[8, 9, 7], [0, 2], [2, 1]]
        """
        starts = self.starts[rows]
        lengths = self.starts[rows + 1] - starts
        begins = np.cumsum(lengths) - lengths
        return self.values[np.arange(lengths.sum()) + np.repeat(starts - begins, lengths)], begins, lengths

"""The variance that comes from having asked these annotators and not others.

A variance over items takes the items to be independent, but one lenient annotator lifts many at once.
How far annotators differ is estimated from contrasts within items, where the item's own quality
cancels (a method of moments for the crossed design, after Henderson 1953).
"""

from functools import cached_property

import numpy as np

from analysis.statistics.estimates import Variance

ONE_ANNOTATOR = "One annotator gave all these answers, so the interval speaks for that person alone."

# Above these sizes of the table of blocks by annotators, its products are sampled and not formed.
_MOST_CELLS = 4_000_000
_MOST_STEPS = 1_000_000_000
_PROBES = 4


def sums(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Add up the columns of `values` by code."""
    return np.stack([np.bincount(codes, row) for row in values])


class Design:
    """Who answered within which block. Answers are contrasted within a block, which is usually an item.

    Blocks and annotators are whole numbers from 0, one for each answer.
    """

    def __init__(self, block: np.ndarray, annotator: np.ndarray) -> None:
        self.block = block
        self.annotator = annotator
        self.sizes = np.maximum(np.bincount(block), 1)
        self.freedom = len(block) - np.count_nonzero(np.bincount(block))

    @classmethod
    def between_items(cls, annotator: np.ndarray) -> "Design":
        """For items with too few answers to contrast. It assumes that they were dealt at random."""
        return cls(np.zeros_like(annotator), annotator)

    def contrasts(self, scores: np.ndarray) -> np.ndarray:
        return scores - (sums(self.block, scores) / self.sizes).take(self.block, axis=1)

    @cached_property
    def traces(self) -> tuple[float, float]:
        """The traces of L and L squared, where L takes annotators' effects to their summed contrasts."""
        loads = np.bincount(self.annotator)
        blocks, people = len(self.sizes), len(loads)
        cells = blocks * people
        if blocks > 1 and (cells > _MOST_CELLS or cells * min(blocks, people) > _MOST_STEPS):
            return self._sampled_traces(people)
        counts = np.bincount(self.block * people + self.annotator, minlength=cells).reshape(blocks, people)
        table = counts / np.sqrt(self.sizes)[:, None]
        own = (table**2).sum(axis=0)
        gram = table @ table.T if blocks < people else table.T @ table
        return float((loads - own).sum()), float(loads @ (loads - 2 * own) + (gram**2).sum())

    def _sampled_traces(self, people: int) -> tuple[float, float]:
        """Hutchinson's (1989) estimate, in linear time. The diagonal, which is most of it, is exact."""
        diagonal = np.bincount(self.annotator, (1 - 1 / self.sizes)[self.block])
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, people))
        rest = sums(self.annotator, self.contrasts(signs.take(self.annotator, axis=1))) - diagonal * signs
        return float(diagonal.sum()), float(diagonal @ diagonal + (rest**2).sum() / _PROBES)


class Leanings:
    """How far annotators differ in some scores, given as one row for each score and a column an answer."""

    def __init__(self, design: Design, scores: np.ndarray) -> None:
        self.between = self.noise = np.zeros((len(scores), len(scores)))
        self.freedom = 1.0
        if not design.freedom:
            return
        trace, squared = design.traces
        divisor = squared - trace**2 / design.freedom
        if divisor < 1e-6:  # one annotator, or nobody who can be compared twice
            return
        contrasts = design.contrasts(scores)
        totals = sums(design.annotator, contrasts)
        self.between = totals @ totals.T / divisor
        self.noise = contrasts @ contrasts.T * (trace / design.freedom / divisor)
        self.freedom = trace**2 / squared

    def variance(self, annotator: np.ndarray, pull: np.ndarray, units: int) -> Variance:
        """What a variance over `units` independent items leaves out.

        `pull` is how far the statistic moves when an answer's score rises by one. An annotator's pull on
        any single item is in the items' variance already, and is taken out.
        """
        totals = sums(annotator, pull)
        reach = (totals @ totals.T - pull @ pull.T) * units / max(units - 1, 1)
        between, noise = float((reach * self.between).sum()), float((reach * self.noise).sum())
        if between <= max(noise, 0):
            return Variance()
        net = between - max(noise, 0)
        # Satterthwaite squares `between`, which suits an estimate that may fall below zero. This one is
        # cut off there, and that made intervals too wide; squaring `net` made them too narrow.
        return Variance(net, between * net / self.freedom)

"""Information content (Resnik 1995): -log of the share of a corpus that falls under each synset.

It is infinite for a synset that the corpus never has.
"""

import re
from collections.abc import Mapping
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from analysis.errors import InputError
from analysis.wordnet import resources
from analysis.wordnet.nouns import Nouns

DEFAULT_CONTENT = "ic-bnc"
NOUN_COUNT = re.compile(rb"^(\d{1,8})n (\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b", re.MULTILINE)


def read_content(nouns: Nouns, name: str = DEFAULT_CONTENT) -> np.ndarray:
    """From one of nltk's files, such as `ic-bnc` or `ic-semcor`, or from a path to one in that format."""
    rows = NOUN_COUNT.findall(_find(name).read_bytes())
    offsets = np.array([int(offset) for offset, _ in rows])
    order = np.argsort(nouns.offsets)
    synsets = order[np.searchsorted(nouns.offsets, offsets, sorter=order) % len(order)]
    counts = np.zeros(len(order))
    counts[synsets] = [float(count) for _, count in rows]
    if not counts[nouns.parents < 0].any() or (nouns.offsets[synsets] != offsets).any():
        raise InputError(
            f"{name} holds no information content for this WordNet. It needs lines such as "
            '"1740n 188887015 ROOT", and those of nltk fit WordNet 3.0 only.'
        )
    return _content(nouns, counts)


def count_content(nouns: Nouns, counts: Mapping[str, float]) -> np.ndarray:
    """From the counts of lemmas. Each is split equally over its senses, and every synset gets one more.

    A synset's count goes once to each of its ancestors, however many paths lead there.
    """
    known = [(row, count) for lemma, count in counts.items() if (row := nouns.row(lemma)) is not None]
    synsets, _, senses = nouns.lemma_synsets.take(np.array([row for row, _ in known], int))
    shares = np.repeat(np.array([count for _, count in known]) / senses, senses)
    size = len(nouns.offsets)
    own = 1 + np.bincount(synsets, shares, size)

    above, _, anchors = nouns.anchors.take(np.arange(size))
    below = np.repeat(np.arange(size), anchors)
    links = []
    while len(above):
        links.append(below * size + above)
        above = nouns.parents[above]
        below, above = below[above >= 0], above[above >= 0]
    ordered = np.sort(np.concatenate(links))
    below, above = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], size)
    return _content(nouns, np.bincount(above, own[below], size))


def _content(nouns: Nouns, counts: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return -np.log(counts / counts[nouns.parents < 0].sum())


def _find(name: str) -> Traversable:
    if Path(name).is_file():
        return Path(name)
    files = {
        file.name.removesuffix(".dat"): file
        for file in resources.require(resources.INFORMATION_CONTENT).iterdir()
        if file.name.endswith(".dat")
    }
    wanted = "ic-" + name.lower().removeprefix("ic-").removesuffix(".dat")
    if wanted not in files:
        raise InputError(
            f'There is no information content "{name}". Choose from: {", ".join(sorted(files))}.'
        )
    return files[wanted]

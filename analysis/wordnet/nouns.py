"""WordNet's nouns: their senses, and the lemma of an inflected form."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.cache import Arrays, unpack_lines
from analysis.wordnet import database, resources
from analysis.wordnet.ragged import Ragged

# The rules of morphy(7WN), and "wolves".
PLURALS = [
    ("s", ""),
    ("ses", "s"),
    ("ves", "f"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
]


class Sense(NamedTuple):
    number: int
    key: str
    # Its place in the arrays that `Similarity` takes; `offset` is WordNet's own name for the synset.
    synset: int
    offset: int
    words: list[str]
    gloss: str
    # How often WordNet's makers saw it in their tagged texts.
    tagged: int

    @property
    def definition(self) -> str:
        """The gloss without its examples."""
        return self.gloss.partition('; "')[0]


def spelling(word: str) -> str:
    """A word as WordNet's index spells it.

    >>> spelling(" Electric  chair")
    'electric_chair'
    """
    return "_".join(word.lower().split())


class Nouns:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.offsets = arrays["offsets"]
        self.parents = arrays["parents"]
        self.anchors = Ragged(arrays["anchor_starts"], arrays["anchors"])
        self.lemmas = unpack_lines(arrays["lemmas"])
        # Row i holds the synsets of `lemmas[i]`, in the order of their sense numbers.
        self.lemma_synsets = Ragged(arrays["sense_starts"], arrays["sense_synsets"])
        self._rows = dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))
        self._exceptions = {
            form: bases for form, *bases in map(str.split, unpack_lines(arrays["exceptions"]))
        }

    def __contains__(self, lemma: str) -> bool:
        return self.row(lemma) is not None

    def row(self, lemma: str) -> int | None:
        row = self._rows.get(lemma)
        return self._rows.get(spelling(lemma)) if row is None else row

    def synsets(self, lemma: str) -> np.ndarray:
        return self.lemma_synsets.values[self._span(lemma)]

    def keys(self, lemma: str) -> list[str]:
        return self._keys[self._span(lemma)]

    def senses(self, lemma: str) -> list[Sense]:
        senses = []
        counts = self._arrays["sense_counts"][self._span(lemma)].tolist()
        for index, (key, synset) in enumerate(
            zip(self.keys(lemma), self.synsets(lemma).tolist(), strict=True)
        ):
            words, _, gloss = self._descriptions[synset].partition("|")
            names = [word.replace("_", " ") for word in words.split()]
            senses.append(
                Sense(index + 1, key, synset, int(self.offsets[synset]), names, gloss, counts[index])
            )
        return senses

    def polysemous(self) -> list[str]:
        return [self.lemmas[row] for row in np.flatnonzero(np.diff(self.lemma_synsets.starts) > 1)]

    def lemmatise(self, form: str) -> str | None:
        """The likeliest lemma of a noun, or None if WordNet has none.

        Of several, it is the one most often tagged, and the form itself in a tie. So "years" gives
        "year" although it is a lemma too, and "gas" does not give "ga".
        """
        form = spelling(form)
        bases = self._exceptions.get(form)
        if bases is None:
            rules = [] if form.endswith("ss") else PLURALS
            bases = [form.removesuffix(old) + new for old, new in rules if form.endswith(old)]
        lemmas = [lemma for lemma in [form, *bases] if lemma in self._rows]
        counts = self._arrays["sense_counts"]
        return max(lemmas, key=lambda lemma: counts[self._span(lemma)].sum(), default=None)

    def entry(self, word: str) -> str | None:
        """The lemma to look a word up under: itself if it is one, such as "glasses", or else its lemma."""
        return spelling(word) if word in self else self.lemmatise(word)

    def entry_rows(self, words: list[str]) -> list[int | None]:
        """The row of each word's `entry`. Nearly all are lemmas as they stand, which is the quick case."""
        return [
            self._rows.get(self.entry(word) or "") if row is None else row
            for word, row in zip(words, map(self._rows.get, words), strict=True)
        ]

    def _span(self, lemma: str) -> slice:
        row = self.row(lemma)
        return slice(0, 0) if row is None else slice(*self.lemma_synsets.starts[row : row + 2].tolist())

    @cached_property
    def _keys(self) -> list[str]:
        return unpack_lines(self._arrays["sense_keys"])

    @cached_property
    def _descriptions(self) -> list[str]:
        return unpack_lines(self._arrays["descriptions"])


_loaded: dict[str, Nouns] = {}


def load_nouns() -> Nouns:
    """The nouns of the installed WordNet, read once in a process."""
    folder = resources.require(resources.WORDNET)
    if str(folder) not in _loaded:
        _loaded[str(folder)] = Nouns(database.load_arrays(folder))
    return _loaded[str(folder)]

"""nltk's perceptron tagger, run on arrays: the same weights and tags, at many times the speed."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import product

import numpy as np

from analysis.wordnet import resources

START = ["-START-", "-START2-"]
END = ["-END-", "-END2-"]


class Tagger:
    def __init__(self, weights: dict[str, dict[str, float]], fixed: dict[str, str], tags: list[str]) -> None:
        # nltk gives a tie to the last tag of the alphabet, and argmax to the first column.
        self.tags = sorted(tags, reverse=True)
        column = {tag: place for place, tag in enumerate(self.tags)}
        self.fixed = {word: column[tag] for word, tag in fixed.items()}
        self.rows = {feature: row for row, feature in enumerate(weights, 1)}
        # Weights have three decimals, so whole thousandths add up exactly. Row 0 is any unknown feature.
        self.weights = np.zeros((len(weights) + 1, len(tags)), np.int32)
        for row, by_tag in enumerate(weights.values(), 1):
            for tag, weight in by_tag.items():
                self.weights[row, column[tag]] = round(weight * 1000)

        self.history = [*self.tags, *START]
        pairs = list(product(self.history, repeat=2))
        self.after_tags = self.weights[self.rows["bias"]] + (
            self._weigh("i-1 tag", (last for last, _ in pairs))
            + self._weigh("i-2 tag", (before for _, before in pairs))
            + self._weigh("i tag+i-2 tag", map(" ".join, pairs))
        )
        self.after_tag: dict[str, list[tuple[int, int]]] = {}
        for feature, row in self.rows.items():
            if feature.startswith("i-1 tag+i word "):
                tag, word = feature.split(" ", 4)[3:]
                self.after_tag.setdefault(word, []).append((self.history.index(tag), row))

    def _weigh(self, name: str, values: Iterable[str]) -> np.ndarray:
        return self.weights[[self.rows.get(f"{name} {value}", 0) for value in values]]

    def _word_tables(self, forms: list[str]) -> tuple[dict[int, np.ndarray], np.ndarray]:
        """What each form adds from each distance, and its row of weights after each tag."""
        plain = [*map(_normalise, forms), *START, *END]
        forms = [*forms, *START, *END]
        endings = [word[-3:] for word in plain]
        by_distance = {
            -2: self._weigh("i-2 word", plain),
            -1: self._weigh("i-1 word", plain) + self._weigh("i-1 suffix", endings),
            0: self._weigh("i word", plain)
            + self._weigh("i suffix", (form[-3:] for form in forms))
            + self._weigh("i pref1", (form[0] for form in forms)),
            1: self._weigh("i+1 word", plain) + self._weigh("i+1 suffix", endings),
            2: self._weigh("i+2 word", plain),
        }
        after_tag = np.zeros((len(plain), len(self.history)), np.int32)
        for place, word in enumerate(plain):
            for tag, row in self.after_tag.get(word, ()):
                after_tag[place, tag] = row
        return by_distance, after_tag

    def tag(self, forms: list[str], tokens: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Each token's place in `self.tags`. `tokens` index `forms`, and `lengths` cut them into sentences.

        A tag depends on the two before it, so all first words are tagged at once, then all second words.
        """
        by_distance, after_tag = self._word_tables(forms)
        margins = 4 * np.arange(len(lengths)) + 2
        firsts = np.cumsum(lengths) - lengths + margins
        places = np.arange(len(tokens)) + np.repeat(margins, lengths)
        padded = np.empty(len(tokens) + 4 * len(lengths), np.int32)
        padded[places] = tokens
        for mark, where in enumerate((firsts - 2, firsts - 1, firsts + lengths, firsts + lengths + 1)):
            padded[where] = len(forms) + mark
        # nltk starts its two last tags in the opposite order to its two last words.
        margin_tags = [len(self.tags) + 1, len(self.tags), 0, 0]
        tags = np.array([self.fixed.get(form, -1) for form in forms] + margin_tags)[padded]
        for step in range(lengths.max(initial=0)):
            here = firsts[lengths > step] + step
            here = here[tags[here] < 0]
            last = tags[here - 1]
            scores = self.after_tags[last * len(self.history) + tags[here - 2]]
            scores += self.weights[after_tag[padded[here], last]]
            for distance, table in by_distance.items():
                scores += table[padded[here + distance]]
            tags[here] = scores.argmax(axis=1)
        return tags[places]


def _normalise(form: str) -> str:
    if "-" in form and form[0] != "-":
        return "!HYPHEN"
    if form[0].isdigit():
        return "!YEAR" if form.isdigit() and len(form) == 4 else "!DIGITS"
    return form.lower()


def load_tagger() -> Tagger:
    return _load(str(resources.require(resources.TAGGER)))


@cache
def _load(where: str) -> Tagger:
    folder = resources.require(resources.TAGGER)
    parts = (f"averaged_perceptron_tagger_eng.{part}.json" for part in ("weights", "tagdict", "classes"))
    return Tagger(*(json.loads((folder / name).read_bytes()) for name in parts))

"""Distributional thesauri: a row for each word and neighbour, or for each word and its list of neighbours."""

import math
from collections import defaultdict
from functools import cache
from operator import itemgetter
from pathlib import Path

from analysis import limits
from analysis.formats.cells import CellError, parse_number
from analysis.formats.faults import Faults, quote
from analysis.formats.tables import Column
from analysis.formats.tool_tables import require_rows, split_list, split_tag, tool_rows
from analysis.progress import Progress, silent

COLUMNS = (
    Column("word", ("word1", "target", "source", "src", "lemma", "term", "term1", "word_i")),
    Column("neighbour", ("neighbor", "word2", "dst", "term2", "word_j", "similar"), required=False),
    Column("score", ("similarity", "sim", "weight", "count", "sim_ij", "neighbours", "neighbors", "related")),
)


def read_thesaurus(
    path: Path, progress: Progress = silent
) -> tuple[dict[str, list[tuple[str, float]]], Faults]:
    """Each word's neighbours with their scores, best first, and the rows that were skipped.

    A word is not its own neighbour. Of tagged words only nouns are kept, without their tags.
    """
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    skipped, rows = Faults(), 0
    noun = cache(_noun)
    for line, (word, neighbour, score) in tool_rows(path, COLUMNS, skipped, progress, limits.THESAURUS_ROWS):
        try:
            head = noun(word)
            pairs = (
                [(noun(neighbour), _score(score))] if neighbour else [(noun(w), s) for w, s in _listed(score)]
            )
        except CellError as error:
            skipped.add(path, line, str(error))
            continue
        rows += 1
        for other, value in pairs:
            if head and other and other != head and value > scores[head].get(other, -math.inf):
                scores[head][other] = value
    require_rows(path, rows, skipped, "a thesaurus, whose rows hold a word, a neighbour and a score")
    best_first = {
        word: sorted(scores.pop(word).items(), key=itemgetter(1), reverse=True) for word in list(scores)
    }
    return best_first, skipped


def _noun(text: str) -> str:
    word, tag = split_tag(text)
    return word if not tag or tag == "PROPN" or (tag.startswith("N") and tag != "NUM") else ""


def _score(text: str) -> float:
    """`float` reads nearly every row, at a tenth of the cost."""
    try:
        if math.isfinite(score := float(text)):
            return score
    except ValueError:
        pass
    return parse_number(text, decimal_comma=True)


def _listed(text: str) -> list[tuple[str, float]]:
    words, weights = split_list(text)
    if not weights:
        raise CellError(f"{quote(text)} is neither a neighbour with a score nor a list such as a:0.5, b:0.4.")
    return list(zip(words, weights, strict=True))

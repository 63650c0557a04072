"""Sense lists, as JoBimText, JoSimText, AdaGram and related tools write them."""

import re
from pathlib import Path
from typing import NamedTuple

from analysis.formats.cells import CellError
from analysis.formats.faults import Faults, quote
from analysis.formats.tables import Column
from analysis.formats.tool_tables import require_rows, split_list, split_tag, tool_rows
from analysis.progress import Progress, silent

COLUMNS = (
    Column("word", ("target", "lemma", "term", "jo")),
    Column("sense_id", ("cid", "cluster id", "sense", "id"), required=False),
    Column("cluster", ("related", "related terms", "words", "neighbours", "neighbors", "terms")),
)


class Sense(NamedTuple):
    word: str
    # The word's tag in the file, or "".
    pos: str
    words: list[str]
    weights: list[float] | None


def read_senses(path: Path, progress: Progress = silent) -> tuple[list[Sense], Faults]:
    """The senses, and the rows that were skipped. Words keep their case, and lose `#POS#id`."""
    senses, skipped = [], Faults()
    for line, (word, number, cluster) in tool_rows(path, COLUMNS, skipped, progress):
        try:
            if ":" in number or re.fullmatch(r"[-\d.,eE]*\d", cluster.strip()):
                raise CellError(
                    f"{quote(number)} and {quote(cluster)} are not a sense's number and its words."
                )
            words, weights = split_list(cluster)
            senses.append(Sense(*split_tag(word), [split_tag(entry)[0] for entry in words], weights))
        except CellError as error:
            skipped.add(path, line, str(error))
    require_rows(
        path, len(senses), skipped, "a sense list, whose rows hold a word, a number and a list of words"
    )
    return senses, skipped

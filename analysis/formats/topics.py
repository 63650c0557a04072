"""The topics that Lau's hdp-wsi gives a word: `WORD.n.topics.pickle`, or `tm_wsi.topics` without weights."""

import io
import math
import pickle
import re
import struct
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

from analysis import limits
from analysis.formats.cells import CellError, parse_word
from analysis.formats.faults import Faults, FileError
from analysis.formats.text import read_lines, read_whole
from analysis.formats.tool_tables import require_rows

Topic = dict[str, float]

_PICKLE_NAME = re.compile(r"(.+?)(\.topics)?\.(pickle|pkl)(\.gz)?", re.IGNORECASE)
_TEXT_NAME = re.compile(r".+\.topics(\.gz)?", re.IGNORECASE)
# `central_#-1` says that "central" came just before the word. It is no word to show.
_POSITIONAL = re.compile(r"_#-?\d+$")
_FORM = "hdp-wsi's output: WORD.n.topics.pickle files, or lines such as 'bank.n: river water'"

# Enough for dictionaries of words and numbers. None of these can name a class or call anything.
_PLAIN_DATA = """
    PROTO FRAME STOP MARK DICT EMPTY_DICT SETITEM SETITEMS
    PUT BINPUT LONG_BINPUT MEMOIZE GET BINGET LONG_BINGET
    INT BININT BININT1 BININT2 LONG FLOAT BINFLOAT
    STRING BINSTRING SHORT_BINSTRING UNICODE BINUNICODE SHORT_BINUNICODE
"""


class _DataUnpickler(pickle._Unpickler):
    """The unpickler in Python, as only its opcodes can be limited. The one in C can be made to crash."""

    dispatch = {
        code: pickle._Unpickler.dispatch[code]
        for code in (getattr(pickle, name)[0] for name in _PLAIN_DATA.split())
    }


def read_topics(path: Path) -> tuple[dict[str, list[Topic]], Faults]:
    """Each word's topics, best word first, and what was skipped. `path` is a file or a folder.

    Without a pickle there are no probabilities, so a word at rank r weighs 1 / r. Each topic sums to 1.
    """
    skipped = Faults()
    files = [path]
    if path.is_dir():
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and (_PICKLE_NAME.fullmatch(file.name) or _TEXT_NAME.fullmatch(file.name))
        ]
    listed: dict[str, list[Topic]] = {}
    weighted: dict[str, list[Topic]] = {}
    for file in files:
        try:
            if name := _PICKLE_NAME.fullmatch(file.name):
                weighted[_lemma(name[1])] = _read_pickle(file)
            else:
                listed |= _read_lists(file, skipped)
        except CellError as error:
            skipped.add(file, None, str(error))
        except FileError as error:
            if file == path:
                raise
            skipped.add(file, error.line, error.cause)
    topics = listed | weighted
    require_rows(path, sum(map(len, topics.values())), skipped, _FORM)
    return topics, skipped


def _lemma(name: str) -> str:
    return parse_word(name.strip().removesuffix(".n"))


def _normalise(weights: Topic) -> Topic:
    words = {word: weight for word, weight in weights.items() if weight > 0 and _is_word(word)}
    total = sum(words.values())
    if not math.isfinite(total):
        raise CellError("a topic's weights are too large.")
    return {word: words[word] / total for word in sorted(words, key=lambda word: -words[word])}


def _read_lists(path: Path, skipped: Faults) -> dict[str, list[Topic]]:
    topics = defaultdict(list)
    for line, text in read_lines(path):
        name, _, rest = text.partition(":")
        try:
            words = dict.fromkeys(map(parse_word, rest.split()))
            topic = _normalise({word: 1 / rank for rank, word in enumerate(words, 1)})
            if not topic or len(name.split()) != 1:
                raise CellError("the line is not a word, a colon and a topic's words.")
            topics[_lemma(name)].append(topic)
        except CellError as error:
            skipped.add(path, line, str(error))
    return topics


def _read_pickle(path: Path) -> list[Topic]:
    content = read_whole(path, limits.PICKLE_BYTES)
    # Text pickles come through git and Windows with other line ends.
    stream = io.BytesIO(content.replace(b"\r\n", b"\n") if content.startswith(b"(") else content)
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = _DataUnpickler(stream, encoding="utf-8").load()
    except (
        pickle.PickleError,
        struct.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        AssertionError,
    ) as error:
        cause = "the pickle is damaged, or holds more than words and numbers. Nothing in it was run."
        raise FileError(path, None, cause) from error
    found = list(loaded.values()) if isinstance(loaded, dict) else []
    # A pickle can hold one large topic a million times in a few bytes each.
    if len(set(map(id, found))) < len(found) or not all(map(_is_topic, found)):
        found = []
    if not (topics := [topic for topic in map(_normalise, found) if topic]):
        raise FileError(path, None, "the pickle does not hold topics, as {number: {word: probability}}.")
    return topics


def _is_topic(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(word, str) and isinstance(weight, float) and weight >= 0 for word, weight in value.items()
    )


def _is_word(text: str) -> bool:
    return 0 < len(text) <= limits.WORD_CHARACTERS and not _POSITIONAL.search(text)
